# Builds codelets for the tile array, and an ordinary program with inline Python.

IPUPYC ?= ipupyc
CXXFLAGS ?= -O2 -Wall -Wextra

.PHONY: all clean
.DELETE_ON_ERROR:

all: smooth.gp report

# -MD lists the Python modules that a source imports, as well as its headers.
smooth.gp: vertex.cpp
	$(IPUPYC) build $< -o $@ -MD -MP

%.pre.cpp: %.cpp
	$(IPUPYC) preprocess $< -o $@ -MD -MP

report.o: report.pre.cpp
	$(CXX) $(shell $(IPUPYC) config --cflags) $(CXXFLAGS) -c $< -o $@

# Without this object, the program's Python is all interpreted.
report.native.o: report.pre.cpp report.o
	$(IPUPYC) native $^ -o $@

report: report.o report.native.o
	$(CXX) $^ -o $@ $(shell $(IPUPYC) config --libs)

clean:
	rm -f smooth.gp report *.pre.cpp *.o *.d

-include smooth.d report.pre.d
