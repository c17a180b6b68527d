#include <poplar/Vertex.hpp>

using namespace poplar;

struct Pass : Vertex {
  InOut<int> value;

  void compute() {
#pragma IPUpy_start [value]
    import tile
    tile.send(value[0], (tile.id + 1) % tile.count)
    value[0] = 100 // tile.recv()
    print("tile", tile.id, "has", value[0], "of", tile.allreduce(value[0]))
#pragma IPUpy_end
  }
};

struct Decrement : Vertex {
  InOut<int> value;

  void compute() { *value -= 1; }
};
