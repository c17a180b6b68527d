#include <poplar/Vertex.hpp>

using namespace poplar;

struct Blend : Vertex {
  Input<Vector<float>> near, far;
  Output<Vector<float>> result;
  float weight;

  void compute() {
    for (unsigned i = 0; i < result.size(); ++i) result[i] = near[i] + weight * far[i];
  }
};

struct Tick : Vertex {
  InOut<long long> count;

  void compute() { ++*count; }
};
