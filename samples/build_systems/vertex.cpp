// A vertex for the tile array. Both builds make it into smooth.gp:
//
//   ipupyc run smooth.gp --tiles 1 -f readings=3,6,9,3
#include <poplar/Vertex.hpp>

#include "window.hpp"

struct Smooth : poplar::Vertex {
  poplar::Input<poplar::Vector<float>> readings;
  poplar::Output<poplar::Vector<float>> smooth;

  void compute() {
    #pragma IPUpy_start [readings, smooth, window]
    from smoothing import moving_average

    for index, mean in enumerate(moving_average(readings, window)):
        smooth[index] = mean
    #pragma IPUpy_end
  }
};
