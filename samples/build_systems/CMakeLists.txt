# Builds codelets for the tile array, and an ordinary program with inline Python.
#
#   cmake -B build -Dipupyc_DIR="$(ipupyc config --cmakedir)" && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(smoothing CXX)

find_package(ipupyc CONFIG REQUIRED)

ipupyc_add_codelets(smooth vertex.cpp OPTIONS -Wall)

add_executable(report)
ipupyc_target_sources(report report.cpp)
