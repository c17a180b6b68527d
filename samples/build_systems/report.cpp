// An ordinary C++ program with Python inside it. It needs no Python where it runs:
//
//   ./report 3 6 9 3
#include <cstdio>
#include <string>
#include <vector>

#include "window.hpp"

int main(int count, char **arguments) try {
  std::vector<double> readings;
  for (int index = 1; index < count; ++index)
    readings.push_back(std::stod(arguments[index]));

  #pragma IPUpy_start [readings, window]
  import json

  from smoothing import moving_average

  if not readings:
      raise ValueError("give some readings as arguments")
  smooth = list(moving_average(readings, window))
  print(json.dumps({"smooth": smooth, "peak": max(smooth)}))
  #pragma IPUpy_end
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
