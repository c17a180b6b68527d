// One step of heat flow in a rectangular block of a plate.

#include <poplar/Vertex.hpp>

using namespace poplar;

struct Diffuse : Vertex {
  Input<Vector<float>> before;                   // The block, row by row.
  Input<Vector<float>> north, south, west, east; // Its halo: the cells just outside it.
  Output<Vector<float>> after;
  float rate;

  void compute() {
    const size_t width = north.size(), height = west.size();
    for (size_t y = 0; y < height; ++y) {
      const float *row = &before[y * width];
      const float *above = y > 0 ? row - width : &north[0];
      const float *below = y + 1 < height ? row + width : &south[0];
      float *result = &after[y * width];
      const auto update = [=, rate = rate](size_t x, float left, float right) {
        result[x] = row[x] + rate * (above[x] + below[x] + left + right - 4 * row[x]);
      };
      update(0, west[y], row[1]);
      for (size_t x = 1; x + 1 < width; ++x) update(x, row[x - 1], row[x + 1]);
      update(width - 1, row[width - 2], east[y]);
    }
  }
};
