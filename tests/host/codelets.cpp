// The manners of real Poplar codelets.
#include <poplar/AvailableVTypes.h>
#include <poplar/HalfFloat.hpp>
#include <poplar/StackSizeDefs.hpp>
#include <poplar/Vertex.hpp>
#include <print.h>

#ifdef __IPU__
#include <ipu_memory_intrinsics>
#include <ipu_vector_math>
#endif

using namespace poplar;

static constexpr auto ONE_PTR = VectorLayout::ONE_PTR;

namespace ops {

enum class Op { add, multiply };
using Count = unsigned short;

template <Op op, class Number, class Size = Count>
class [[poplar::constraint("elem(*in) != elem(*out)")]] WORKER_ALIGN Apply : MultiVertex {
  Apply();

  Input<Vector<Number, ONE_PTR, 8>> in;
  Input<Number> by;
  Output<Vector<Number, VectorLayout::SCALED_PTR128>> out;
  const Size size;

public:
  bool compute(unsigned worker) {
    __builtin_assume(size < 4096);
    for (unsigned index = worker; index < size; index += numWorkers())
      out[index] = op == Op::add ? in[index] + by : in[index] * by;
    return true;
  }
};

template class Apply<Op::add, half>;
template class Apply<Op::multiply, float, unsigned>;

} // namespace ops

struct RowSums : SupervisorVertexIf<true> {
  Input<VectorList<half, VectorListLayout::DELTANELEMENTS, 8>> rows;
  Vector<Output<float>> sums;
  Vector<half> weights;
  half bias = 0.5;

  __attribute__((target("supervisor"))) void compute() {
    for (unsigned row = 0; row < rows->size(); ++row) {
      float sum = bias;
      for (half value : rows[row])
        sum += value * weights[row];
      sums[row] = sum;
    }
  }
};

struct PythonHalves : MultiVertex {
  Input<Vector<double>> wide;
  Input<Vector<half>> given;
  Input<half> scalar;
  Output<Vector<half>> narrowed;
  Output<Vector<double>> widened;

  void compute(unsigned) {
    #pragma IPUpy_start [wide, given<half>, scalar, narrowed, widened]
    import tile
    assert (given.typecode, given[:1].itemsize, scalar) == ("e", 2, 0.0999755859375)
    for index in range(tile.worker, len(wide), 6):
        narrowed[index], widened[index] = wide[index], given[index]
    #pragma IPUpy_end
  }
};

struct Roots : Vertex {
  Input<Vector<half, VectorLayout::SPAN, 8>> in;
  Output<Vector<half, ONE_PTR, 8>> out;

  void compute() {
#ifdef __IPU__
    auto source = reinterpret_cast<const half4 *>(&in[0]);
    auto target = reinterpret_cast<half4 *>(&out[0]);
    for (rptsize_t left = in.size() / 4; left > 0; --left)
      ipu::store_postinc(&target, ipu::sqrt(ipu::load_postinc(&source, 1)) * 0.1, 1);
    printf("tile %u, version %d\n", __builtin_ipu_get_tile_id(), __IPU_ARCH_VERSION__);
#else
    printf("no SIMD\n");
#endif
  }
};

struct Alignments : Vertex {
  Input<VectorList<char, VectorListLayout::DELTANELEMENTS, 8>> rows;
  Vector<char> before;
  Vector<char, ONE_PTR, 32> state;
  InOut<Vector<char, ONE_PTR, 64>> remainders;

  void compute() {
    remainders[0] = reinterpret_cast<size_t>(rows[1].data()) % 8;
    remainders[1] = reinterpret_cast<size_t>(state.data()) % 32;
    remainders[2] = reinterpret_cast<size_t>(remainders.data()) % 64;
  }
};

struct Requantise : Vertex {
  Vector<Input<Vector<quarter>>> in;
  Output<Vector<quarter>> out;

  void compute() {
    const auto from = unpackMetadata(in.getMetadata()), to = unpackMetadata(out.getMetadata());
    for (unsigned row = 0; row < in.size(); ++row)
      out[row] = toQuarter(toHalf(in[row][0], from), to);
  }
};

struct Chatter : MultiVertex {
  Input<int> name;

  void compute(unsigned worker) {
    printf("%d.%u", *name, worker);
    putchar(' ');
    if (worker == 5)
      printf("\n");
  }
};

struct Careless : MultiVertex {
  Vector<Input<Vector<int>>> rows;
  InOut<Vector<int, ONE_PTR>> how;

  bool compute(unsigned worker) {
    const int *ends[] = {&how[how.size()], &rows[1][2]};
    if (how[0] == 6)
      how[1] = ends[0] == &how[0] ? 0 : how[2];
    if (how[0] == 7)
      how[1] = how.data()[4096];
    assert(how[0] != 1);
    if (how[0] == 2)
      how[1] = how[-1];
    if (how[0] == 3)
      how[1] = rows[1][how.size()];
    if (how[0] == 4)
      how[1] = rows[2][0];
    return how[0] != 5 || worker != 4;
  }
};
