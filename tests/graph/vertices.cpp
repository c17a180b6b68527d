#include <poplar/Vertex.hpp>

#include <cstdint>
#include <stdexcept>

using namespace poplar;

struct Scale : Vertex {
  Input<Vector<int>> input;
  Output<Vector<int>> output;
  int factor = 2;

  void compute() {
    for (unsigned i = 0; i < input.size(); ++i) output[i] = factor * input[i];
  }
};

struct Reverse : Vertex {
  Input<Vector<int>> input;
  Output<Vector<int>> output;

  void compute() {
    for (unsigned i = 0; i < input.size(); ++i) output[i] = input[input.size() - 1 - i];
  }
};

struct Count : Vertex {
  InOut<int> total;
  Input<int> step;
  int runs;

  void compute() { *total += *step * ++runs; }
};

struct WeighRows : Vertex {
  Vector<Input<Vector<float>>> rows;
  Vector<float> weights;
  Output<Vector<float>> sums;

  void compute() {
    for (unsigned row = 0; row < rows.size(); ++row) {
      sums[row] = 0;
      for (float value : rows[row]) sums[row] += weights[row] * value;
    }
  }
};

// How far a field's elements are from the vertex's own state.
struct Distance : Vertex {
  Input<Vector<int>> input;
  Output<long long> bytes;

  void compute() { *bytes = std::intptr_t(&input[0]) - std::intptr_t(this); }
};

struct Misbehave : Vertex {
  Input<int> how;

  bool compute() {
    if (*how == 2) throw std::runtime_error("out of luck");
    return *how != 1;
  }
};

namespace maths {
template <class T, int N> struct Fill : Vertex {
  Output<T> result;
  void compute() { *result = N; }
};
template struct Fill<float, 3>;
} // namespace maths
