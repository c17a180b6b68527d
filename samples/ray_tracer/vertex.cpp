// Each tile paints one character of the picture: two pixels, one above the other.

#include <poplar/Vertex.hpp>

struct PaintCell : poplar::Vertex {
  poplar::Output<poplar::Vector<unsigned char>> colours; // Red, green and blue, twice.
  poplar::Output<int> rays;
  int columns;
  int rows;

  void compute() {
    #pragma IPUpy_start [colours, rays, columns, rows]
    from scene import Camera

    camera = Camera(columns, 2 * rows)
    row, column = divmod(__tileid, columns)
    for half in range(2):
        for channel, level in enumerate(camera.pixel(column, 2 * row + half)):
            colours[3 * half + channel] = level
    rays[0] = camera.rays
    #pragma IPUpy_end
  }
};
