#include <cstdlib>
#include <poplar/Vertex.hpp>

static int endless(int depth) {
  volatile char frame[100] = {};
  return depth < 0 ? 0 : endless(depth + 1) + frame[0];
}

__attribute__((noinline)) static int enormous(int index) {
  volatile char frame[40 << 20];
  frame[index] = 1;
  return frame[0];
}

struct Crash : poplar::Vertex {
  poplar::InOut<int> how;

  bool compute() {
    volatile long zero = 0;
    void *volatile block = std::malloc(5000);
    std::free(block);
    switch (*how) {
    case 1: *reinterpret_cast<volatile int *>(zero) = 1; break;
    case 2: return endless(0);
    case 3: return enormous(zero);
    case 4: __builtin_trap();
    case 5: std::abort();
    case 6: std::free(block); break;
    case 7: std::exit(0);
    case 8: while (!zero) {} break;
    }
    *how = -1;
    return true;
  }
};
