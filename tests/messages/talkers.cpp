#include <poplar/Vertex.hpp>

// Collectives under a C++ frame, with a class and a function that only this run of the block has.
struct Centre : poplar::Vertex {
  poplar::InOut<poplar::Vector<int>> values;

  void compute() {
    int scale = 2;
    try {
      throw scale;
    } catch (int caught) {
      #pragma IPUpy_start [values, caught]
      import tile
      class Share:
          def __init__(self): self.values = values
      shares = alltoall((Share(), lambda: values[0]))
      least = min(min(share.values) for share, _ in shares)
      assert all(type(share) is Share and first() == values[0] for share, first in shares)
      values[1] = caught * tile.allreduce(values[1] - least)
      #pragma IPUpy_end
    }
  }
};

struct Send : poplar::Vertex {
  int dest, word;

  void compute() {
    #pragma IPUpy_start [dest, word]
    import tile
    tile.send(word, dest)
    assert word >= 0
    #pragma IPUpy_end
  }
};

struct Receive : poplar::Vertex {
  void compute() {
    #pragma IPUpy_start
    import tile
    print(tile.id, "got", tile.recv())
    #pragma IPUpy_end
  }
};
