#include <poplar/Vertex.hpp>

#include <stdexcept>

using namespace poplar;

struct Affine : Vertex {
  Input<Vector<float>> x;
  Input<Vector<float>> offsets;
  Output<Vector<float>> y;
  Output<int> count;
  float scale = 1;

  void compute() {
    #pragma IPUpy_start [x, offsets, y, count, scale]
    for i in range(len(x)):
        y[i] = scale * x[i] + sum(offsets)
    count[0] = len(x)
    #pragma IPUpy_end
  }
};

struct Shout : Vertex {
  Input<Vector<char>> text;
  Output<Vector<char>> log;

  void compute() {
    #pragma IPUpy_start [stdout=log, text]
    print(bytes([c & 255 for c in text]).decode().upper(), end="")
    #pragma IPUpy_end
  }
};

struct RowSums : Vertex {
  Vector<Input<Vector<int>>> rows;
  Vector<Output<Vector<int>>> sums;

  void compute() {
    #pragma IPUpy_start [rows, sums]
    for row, total in zip(rows, sums):
        total[0] = sum(row)
    #pragma IPUpy_end
  }
};

struct Faulty : Vertex {
  Input<Vector<int>> how;
  Output<Vector<signed char>> small;
  Output<Vector<char>> log;

  void compute() {
    #pragma IPUpy_start [stdout=log, how, small]
    print("trying", how[0])
    if how[0] == 1:
        how[0] = 0
    if how[0] == 2:
        small[len(small)] = 0
    if how[0] == 3:
        small[0] = 128
    while how[0] == 4:
        pass
    #pragma IPUpy_end
    for (volatile int code = how[0]; code == 5;) {
    }
  }
};

struct Lifetimes : Vertex {
  Input<Vector<int>> values;

  void compute() {
    #pragma IPUpy_start [values]
    import sys
    try:
        print(leftover)
    except NameError:
        print("fresh", end=" ")
    leftover = True
    try:
        print(sys.kept[0])
    except (AttributeError, ValueError) as error:
        print(type(error).__name__)
    sys.kept = values
    #pragma IPUpy_end
  }
};

struct PrintsInHandler : Vertex {
  InOut<int> token;

  void compute() {
    try {
      try {
        throw int(*token);
      } catch (int) {
        #pragma IPUpy_start
        for _ in range(300):
            print("." * 999)
        #pragma IPUpy_end
        throw;
      }
    } catch (int rethrown) {
      *token = -rethrown;
    }
  }
};

struct Accumulate : Vertex {
  InOut<Vector<int>> values;

  void compute() {
    #pragma IPUpy_start [values]
    import tile
    tile.state.setdefault("seen", []).append(values[0])
    #pragma IPUpy_end

    #pragma IPUpy_start [values]
    from tile import state
    values[0] = sum(state["seen"])
    #pragma IPUpy_end
  }
};
