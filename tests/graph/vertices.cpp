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

// Arithmetic that wraps, so that any program of these has an exact answer.
struct Mix : Vertex {
  Input<Vector<unsigned>> left;
  Input<Vector<unsigned, VectorLayout::SPAN, 32>> right;
  Output<Vector<unsigned>> result;
  unsigned salt;

  void compute() {
    for (unsigned i = 0; i < result.size(); ++i) result[i] = 3 * left[i] + right[i] + salt;
  }
};

struct Stir : Vertex {
  Vector<Input<Vector<unsigned>>> rows;
  InOut<Vector<unsigned>> values;

  void compute() {
    for (unsigned &value : values)
      for (const auto &row : rows)
        for (unsigned each : row) value = 5 * value + each;
  }
};

struct Remainder : Vertex {
  Input<unsigned> value;
  Output<unsigned> result;
  unsigned divisor;

  void compute() { *result = *value % divisor; }
};

struct CountDown : Vertex {
  InOut<unsigned> left;
  Output<bool> done;

  void compute() {
    *done = *left == 0;
    *left -= !*done;
  }
};

struct Say : Vertex {
  unsigned word;
  unsigned effort;

  void compute() {
    #pragma IPUpy_start [word, effort]
    for _ in range(effort):
        word = int(str(word))
    print(word)
    #pragma IPUpy_end
  }
};

struct Total : Vertex {
  InOut<int> value;

  void compute() {
    #pragma IPUpy_start [value]
    import tile
    value[0] = tile.allreduce(value[0]) % 1000
    #pragma IPUpy_end
  }
};

// Ends only when another thread has arrived at the same host counter.
struct Meet : Vertex {
  unsigned long long counter;
  int parties;

  void compute() {
    int *arrived = reinterpret_cast<int *>(counter);
    __atomic_add_fetch(arrived, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(arrived, __ATOMIC_SEQ_CST) < parties) {
    }
  }
};

struct Misalignment : Vertex {
  Vector<Input<Vector<int, VectorLayout::SPAN, 64>>> rows;
  Output<int> bits;

  void compute() {
    *bits = 0;
    for (const auto &row : rows) *bits |= std::uintptr_t(&row[0]) % 64;
  }
};
