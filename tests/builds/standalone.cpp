// Blocks in a program with no tile array. test_standalone.py has what it must print.
#include <cstdio>
#include <thread>
#include <vector>

static int count() {
  int result[1] = {};
  #pragma IPUpy_start [result]
  import counter
  counter.calls += 1
  result[0] = counter.calls
  #pragma IPUpy_end
  return result[0];
}

static int before_main = count();

static void allocate() try {
  #pragma IPUpy_start
  print(len(bytes(2_000_000)))
  #pragma IPUpy_end
} catch (const std::exception &error) {
  std::puts(error.what());
}

int main() {
  std::vector<float> values{1, 2};
  char log[8];
  std::puts("C++");
  #pragma IPUpy_start [values]
  import collections.abc, enum, json, sys
  print(json.dumps(list(values)), enum.Enum("Colour", "red").red, eval("6 * 7"), "a\0b")
  print("warning", file=sys.stderr)
  for name in ("tabnanny", "counter.inner"):
      try:
          __import__(name)
      except ModuleNotFoundError as error:
          print(str(error)[:60])
  #pragma IPUpy_end
  #pragma IPUpy_start [stdout=log]
  print("cut to fit")
  #pragma IPUpy_end
  std::puts(log);

  try {
    #pragma IPUpy_start
    import counter
    try:
        counter.descend(5)
    except KeyError as error:
        error.add_note("a note")
        raise ValueError("é") from error
    #pragma IPUpy_end
  } catch (const ipupyc::PythonError &error) {
    std::puts(error.what());
  }

  std::vector<std::thread> threads;
  int counts[8] = {};
  for (int &total : counts)
    threads.emplace_back([&total] {
      for (int turn = 0; turn < 1000; ++turn)
        total = count();
    });
  for (std::thread &thread : threads)
    thread.join();
  std::printf("%d %d %d %d\n", before_main, count(), counts[0], counts[7]);

  allocate();
  std::printf("%d %d\n", ipupyc_set_tile_memory(100), ipupyc_set_tile_memory(4 << 20));
  std::thread(allocate).join();
}
