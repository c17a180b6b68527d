#include <poplar/Vertex.hpp>
#include <stdexcept>

using namespace poplar;

// Sums all that it has been given. Python keeps the totals, and C++ a local of its own.
struct RunningSum : Vertex {
  Input<Vector<int>> x;
  Input<int> scale;
  Output<Vector<int>> total;
  Output<Vector<char>> log;

  void compute() {
    int laps[1] = {0};
    #pragma IPUpy_start [stdout=log, x, scale, total, laps]
    def lap(sums, source):
        for index, value in enumerate(source):
            sums[index] += [scale * value]
        laps[0] += 1
        print("lap", laps[0])
        for index, terms in enumerate(sums):
            total[index] = sum(terms)
        longyield

    sums, alias = [[] for _ in x], x
    for _ in range(3):
        lap(sums, alias)
    #pragma IPUpy_end
    for (int &each : total)
      each = -laps[0];
  }
};

// Worker w takes w + 1 executions to finish.
struct Staggered : MultiVertex {
  InOut<Vector<int>> finished;

  void compute(unsigned worker) {
    #pragma IPUpy_start [worker]
    import tile
    for _ in range(worker):
        longyield
        assert tile.worker == worker
    #pragma IPUpy_end
    finished[worker] += 1;
  }
};

// Suspends under native frames: in a sort key, in a generator, and in handlers of both languages.
struct Deep : Vertex {
  Vector<Input<Vector<int>>> rows;
  int seed;

  void compute() {
    try {
      throw std::runtime_error(seed ? "one" : "zero");
    } catch (const std::exception &) {
      #pragma IPUpy_start [rows, seed]
      def numbers():
          for number in range(2):
              text = str(number + seed) * 3
              longyield
              yield text

      def key(text):
          longyield
          return -int(text) * rows[1][0]

      try:
          raise KeyError(seed)
      except KeyError:
          ordered = sorted(numbers(), key=key)
          try:
              raise
          except KeyError as error:
              print(ordered, error, end=" ")
      #pragma IPUpy_end
      try {
        throw;
      } catch (const std::exception &error) {
        __builtin_printf("%s\n", error.what());
      }
    }
  }
};

struct Lender : Vertex {
  InOut<Vector<int>> x;

  void compute() {
    #pragma IPUpy_start [x]
    import tile
    tile.state["lent"] = x
    longyield
    1 / x[0]
    #pragma IPUpy_end
  }
};

struct Borrower : Vertex {
  void compute() {
    #pragma IPUpy_start
    import tile
    try:
        tile.state["lent"][0]
    except ValueError as error:
        print(error)
    #pragma IPUpy_end
  }
};

struct Forgetful : Vertex {
  InOut<int> count;
  int step = 1;

  void compute() {
    #pragma IPUpy_start [step, count]
    del step
    count = None
    longyield
    count[0] += step
    #pragma IPUpy_end
  }
};

struct Bulky : Vertex {
  void compute() {
    char scratch[1 << 20] = {};
    #pragma IPUpy_start [scratch]
    longyield
    #pragma IPUpy_end
  }
};
