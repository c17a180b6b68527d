// One ray generator, written four ways. It turns points of the image plane into unit directions.
#include <cmath>
#include <ipu_vector_math>
#include <poplar/Vertex.hpp>

using namespace poplar;

template <class Number> using Aligned = Vector<Number, VectorLayout::SPAN, 8>;

template <class Number> struct Rays {
  Input<Aligned<Number>> x, y;
  Output<Aligned<Number>> dx, dy, dz;
  Number depth;

  void aim(unsigned ray) {
    const float scale = 1 / std::sqrt(x[ray] * x[ray] + y[ray] * y[ray] + depth * depth);
    dx[ray] = x[ray] * scale;
    dy[ray] = y[ray] * scale;
    dz[ray] = depth * scale;
  }
};

struct OneWorker : Vertex, Rays<float> {
  void compute() {
    for (unsigned ray = 0; ray < x.size(); ++ray)
      aim(ray);
  }
};

struct SixWorkers : MultiVertex, Rays<float> {
  void compute(unsigned worker) {
    for (unsigned ray = worker; ray < x.size(); ray += numWorkers())
      aim(ray);
  }
};

// The count of rays must be a multiple of four.
struct FourHalves : Vertex, Rays<half> {
  void compute() {
    const auto *xs = reinterpret_cast<const half4 *>(x.data());
    const auto *ys = reinterpret_cast<const half4 *>(y.data());
    for (unsigned four = 0; four < x.size() / 4; ++four) {
      const half4 scale = ipu::rsqrt(xs[four] * xs[four] + ys[four] * ys[four] + depth * depth);
      reinterpret_cast<half4 *>(dx.data())[four] = xs[four] * scale;
      reinterpret_cast<half4 *>(dy.data())[four] = ys[four] * scale;
      reinterpret_cast<half4 *>(dz.data())[four] = depth * scale;
    }
  }
};

struct InPython : Vertex, Rays<float> {
  void compute() {
    #pragma IPUpy_start [x, y, dx, dy, dz, depth]
    from math import sqrt

    for ray in range(len(x)):
        scale = 1 / sqrt(x[ray] * x[ray] + y[ray] * y[ray] + depth * depth)
        dx[ray] = x[ray] * scale
        dy[ray] = y[ray] * scale
        dz[ray] = depth * scale
    #pragma IPUpy_end
  }
};
