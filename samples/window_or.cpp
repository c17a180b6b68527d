// Each output is the OR of a window of inputs: once in Python, and once in C++.
//
//   ipupyc run samples/window_or.cpp --vertex WindowOr --tiles 1 -f input=1,2,4,8,16 -f width=3

#include <poplar/Vertex.hpp>

struct WindowOr : poplar::Vertex {
  poplar::Input<poplar::Vector<int>> input;
  poplar::Output<poplar::Vector<int>> output;
  unsigned width;

  bool compute() {
    #pragma IPUpy_start [input, output, width]
    for i in range(len(input)):
        bits = 0
        for j in range(i, min(i + width, len(input))):
            bits |= input[j]
        output[i] = bits
    #pragma IPUpy_end
    return true;
  }
};

struct WindowOrInCpp : poplar::Vertex {
  poplar::Input<poplar::Vector<int>> input;
  poplar::Output<poplar::Vector<int>> output;
  unsigned width;

  bool compute() {
    for (unsigned i = 0; i < input.size(); ++i) {
      int bits = 0;
      for (unsigned j = i; j < i + width && j < input.size(); ++j) {
        bits |= input[j];
      }
      output[i] = bits;
    }
    return true;
  }
};
