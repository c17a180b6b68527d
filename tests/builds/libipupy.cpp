// Vertices as they are written for libIPUpy, which declare some of its functions themselves.
#include <poplar/StackSizeDefs.hpp>
#include <poplar/Vertex.hpp>

DEF_STACK_USAGE(5 * 1024, "IPUpy_init");
extern "C" void IPUpy_init(char *stack_bottom);
extern "C" void IPUpy_add_int(const char *name, unsigned value);
extern "C" void IPUpy_add_memory_as_array(const char *name, void *data, size_t count, char code);
extern "C" void IPUpy_set_stdout(char *buffer, int size);
extern "C" void IPUpy_do_str(const char *source, int is_single_line);

struct Start : poplar::Vertex {
  poplar::Input<int> seed;
  void compute() {
    IPUpy_init(nullptr);
    IPUpy_add_int("total", seed);
  }
};

struct Step : poplar::Vertex {
  poplar::InOut<poplar::Vector<int>> values;
  poplar::Output<poplar::Vector<char>> log;
  void compute() {
    IPUpy_set_stdout(&log[0], log.size());
    IPUpy_add_memory_as_array("values", &values[0], values.size(), 'i');
    IPUpy_do_str("total += sum(values)\nvalues[0] = total", 0);
    IPUpy_do_str("__tileid, total", 1);
  }
};

struct Unstarted : poplar::Vertex {
  void compute() { IPUpy_do_str("pass", 0); }
};

struct NoExcept : poplar::Vertex {
  int in_python;
  void fail() {
    if (!in_python)
      throw 1;
    #pragma IPUpy_start
    raise KeyError("lost")
    #pragma IPUpy_end
  }
  void compute() noexcept { fail(); }
};
