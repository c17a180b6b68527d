// Binds one of everything, and stands in for the runtime to print what a block is given.
#include <array>
#include <cstdio>
#include <cstring>
#include <poplar/Vertex.hpp>
#include <vector>

using namespace poplar;

extern "C" int32_t ipupyc_run_block_v1(ipupyc_kernel *kernel, const ipupyc_binding *bindings,
                                       size_t count) {
  const char *name = kernel->names;
  for (const ipupyc_binding *binding = bindings; binding != bindings + count; ++binding) {
    std::printf("%s %u %c %zu\n", name, binding->form, int(binding->element), binding->count);
    name += std::strlen(name) + 1;
  }
  return count == 0;
}

extern "C" void ipupyc_add_module_v1(ipupyc_module *module) { std::puts(module->name); }
extern "C" const char *ipupyc_traceback_v1() { return nullptr; }
extern "C" void RELEASE_FUNCTION() {}

struct Fields : Vertex {
  Input<Vector<float>> in;
  Output<Vector<unsigned>> out;
  Vector<Input<Vector<short>>> rows;
  Vector<InOut<Vector<bool>>> grid;
  const Vector<double> state;
};

int main() {
  Fields fields{};
  char log[10];
  const long long limits[2] = {1, 2};
  std::vector<int> vector(3);
  const std::array<unsigned char, 4> array{};
  enum Mode : short { fast };
  #pragma IPUpy_start [stdout=log, a=fields.in, b=fields.out, c=fields.rows, d=fields.grid, \
                       e=fields.state, limits, vector<int>, array, fast]
  import helper
  text = "what??/ é \\ */"
  #pragma IPUpy_end
  try {
    #pragma IPUpy_start
    #pragma IPUpy_end
  } catch (const ipupyc::BlockFailed &) {
    std::puts("failed");
  }
}
