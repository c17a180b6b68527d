// Classes and lambdas over a float vector, with a report printed to a buffer.
//
//   ipupyc run samples/summary.cpp --tiles 2 -f readings=samples/readings.csv:temperature

#include <poplar/Vertex.hpp>

struct Summary : poplar::Vertex {
  poplar::Input<poplar::Vector<float>> readings;
  poplar::Output<poplar::Vector<float>> centred;
  poplar::Output<poplar::Vector<char>> report;

  bool compute() {
    #pragma IPUpy_start [stdout=report, X=readings<float>, centred]
    class Statistic:
        def __init__(self, name, formula):
            self.name = name
            self.formula = formula

        def describe(self, values):
            return f"{self.name} {self.formula(values):.2f}"

    class Spread(Statistic):
        def __init__(self, centre):
            super().__init__("spread", lambda values: max(abs(v - centre) for v in values))

    mean = sum(X) / len(X)
    for i, reading in enumerate(X):
        centred[i] = reading - mean

    statistics = [
        Statistic("mean", lambda values: mean),
        Statistic("median", lambda values: sorted(values)[len(values) // 2]),
        Spread(mean),
    ]
    print(f"tile {__tileid}:", ", ".join(each.describe(X) for each in statistics))
    #pragma IPUpy_end
    return true;
  }
};
