#include <poplar/Vertex.hpp>

// Each block runs several times, and must never see anything of its earlier runs.
struct Repeated : poplar::Vertex {
  void compute() {
    for (int turn = 0; turn < 5; ++turn) {
      #pragma IPUpy_start [turn]
      if turn % 2:
          len = abs
      print(len(-turn if turn % 2 else "four"), __name__, end=" ")
      __name__ = "changed"
      #pragma IPUpy_end
    }
    for (int turn = 0; turn < 5; ++turn) {
      #pragma IPUpy_start [turn]
      import spy
      if turn < 2:
          early = turn
      else:
          late = turn
      if turn == 3:
          spy.keep_globals()
      print(spy.kept.get("late"), "early" in spy.kept, end=" ")
      #pragma IPUpy_end
    }
    for (int turn = 0; turn < 3; ++turn) {
      #pragma IPUpy_start [turn]
      if turn < 2:
          stale = turn
      print(stale, end=" ")
      #pragma IPUpy_end
    }
  }
};
