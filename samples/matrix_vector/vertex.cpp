// Some rows of a matrix times a vector, in C++ and in Python.

#include <poplar/Vertex.hpp>

using namespace poplar;

struct Multiply : Vertex {
  Vector<Input<Vector<float>>> rows;
  Input<Vector<float>> vector;
  Output<Vector<float>> products;

  void compute() {
    for (unsigned row = 0; row < rows.size(); ++row) {
      double sum = 0;
      for (unsigned i = 0; i < vector.size(); ++i) sum += double(rows[row][i]) * vector[i];
      products[row] = sum;
    }
  }
};

struct MultiplyInPython : Vertex {
  Vector<Input<Vector<float>>> rows;
  Input<Vector<float>> vector;
  Output<Vector<float>> products;

  void compute() {
    #pragma IPUpy_start [rows, vector, products]
    for index, row in enumerate(rows):
        products[index] = sum(a * b for a, b in zip(row, vector))
    #pragma IPUpy_end
  }
};
