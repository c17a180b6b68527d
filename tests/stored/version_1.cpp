// Preprocessed by ipupyc. Edit the original, which the #line below names.
#include <ipupyc/block.hpp>
IPUPYC_FORMAT(1)
IPUPYC_RELEASE(0_1_0_bytecode_1)
#ifndef IPUPYC_RECORDS_0x50e91b2987e17a5d
#define IPUPYC_RECORDS_0x50e91b2987e17a5d

IPUPYC_BLOCK(0x6400e57431355855, "scale.cpp", 10, "input\000output\000factor\000",
  "    from offsets import offset\n"
  "    for i, x in enumerate(input):\n"
  "        output[i] = factor * x + offset(i)\n",
  "IPYU\001\tscale.cpp\n\005input\006o"
  "utput\006factor\010<module>\000\007o"
  "ffsets\006offset\tenumerate\001"
  "i\001x\003\000\001\002\001\000\003\004\n\000\000\000\004\003\013\022\001\015\015\007\006"
  "\007\000\010\t\002\001N6\000\000\001\0005\001\000\002\246\000\001\177\000\001\177\001"
  "\002\023\000\000\0013\000\000T,\000\257\002\003\001\246\003\002\246\004\003\177\001\005"
  "\177\002\004\216\001\001\002\177\002\000\177\003\003\023\002\002\003\001\001\001\002\177\002\006"
  "\177\003\003\236\002\003\001+\001\000\317\377\230\000\000\0050h\213\001\001")

IPUPYC_MODULE(0x67ecef9674809a0b, "offsets.py", 0, "offsets",
  "def offset(index):\n"
  "    return 100 * index\n",
  "IPYU\001\noffsets.py\004\010<modul"
  "e>\000\006offset\005index\000\002\000\000\001\001\000\000"
  "\000\001\000\001\002\t\210\000\001\000\000\246\000\000\230\000\000\000\000\002\001\001\001\003"
  "\000\001\002\000\000\t\203\001d\216\001\001\000\231\001\000\000\001\014")

#endif
#line 1 "scale.cpp"
#include <poplar/Vertex.hpp>

struct Scale : poplar::Vertex {
  poplar::Input<poplar::Vector<int>> input;
  poplar::Output<poplar::Vector<int>> output;

  void compute() {
    const int factor = 3;
    ipupyc_block_0x6400e57431355855::run(::ipupyc::bind(input), ::ipupyc::bind(output), ::ipupyc::bind(factor));




  }
};
