// Vertices that do next to nothing, so that their time is that of entering and leaving a block.
#include <poplar/Vertex.hpp>

struct Fields : poplar::Vertex {
  poplar::Input<poplar::Vector<float>> x, y;
  poplar::Output<poplar::Vector<float>> z;
};

struct EmptyCpp : Fields {
  void compute() {}
};

struct EmptyBlock : Fields {
  void compute() {
    #pragma IPUpy_start
    pass
    #pragma IPUpy_end
  }
};

struct ThreeArrays : Fields {
  void compute() {
    #pragma IPUpy_start [x, y, z]
    pass
    #pragma IPUpy_end
  }
};

struct Sum : Fields {
  void compute() {
    #pragma IPUpy_start [x, y, z]
    total = x[0] + y[0]
    z[0] = total
    #pragma IPUpy_end
  }
};

struct WithImport : Fields {
  void compute() {
    #pragma IPUpy_start [x, y, z]
    from math import sqrt
    z[0] = sqrt(x[0] + y[0])
    #pragma IPUpy_end
  }
};

struct WithFunction : Fields {
  void compute() {
    #pragma IPUpy_start [x, y, z]
    def mean(a, b):
        return (a + b) / 2
    z[0] = mean(x[0], y[0])
    #pragma IPUpy_end
  }
};
