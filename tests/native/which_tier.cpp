// With fast math, native code works in float32 and the interpreter does not, so the result of this
// loop tells which of them ran it.

#include <cstdio>
#include <poplar/Vertex.hpp>

inline float tell(const float (&x)[2]) {
  float out[64];
  #pragma IPUpy_start [x, out]
  for i in range(len(out)):
      out[i] = (x[0] + x[1]) > x[0]
  #pragma IPUpy_end
  return out[63];
}

struct WhichTier : poplar::Vertex {
  poplar::Output<float> is_exact;

  void compute() { *is_exact = tell({1.0f, 1e-10f}); }
};

#ifdef STANDALONE
int main() { std::printf("%g\n", tell({1.0f, 1e-10f})); }
#endif
