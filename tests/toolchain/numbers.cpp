// Checks the headers' own numbers. It writes halves, for NumPy to check, to standard output.
#include <cassert>
#include <cstdio>
#include <ipu_intrinsics>
#include <ipu_memory_intrinsics>
#include <poplar/Vertex.hpp>

using Limits = std::numeric_limits<half>;

template <class Type, class Value> constexpr bool is(Value) { return std::is_same_v<Type, Value>; }

static_assert(half(2048) + 1 + 1 == 2048, "each operation rounds");
static_assert(Limits::max() == 65504 && Limits::lowest() < -Limits::min());
static_assert(1 + Limits::epsilon() > 1 && 1 + Limits::epsilon() / 2 == 1);
static_assert(half(65520) == Limits::infinity() && half(65519.999999) == Limits::max());
static_assert(is<half>(half(1) * 2) && is<float>(half(1) * 2.f) && is<double>(2. * half(1)));
static_assert(sizeof(half) == 2 && sizeof(half8) == 16 && alignof(half4) == 8);
static_assert(std::is_trivial_v<half> && std::is_trivial_v<float2>);

static bool same(half one, half other) {
  return one.bit16() == other.bit16() || (one != one && other != other);
}

static void check_vectors(half a, half b) {
  const half8 left = {a, b, -a, 1, b, a, 0.1, a}, right = {b, a, b, a, 3, a, a, -b};
  const half4 four = {a, b, -a, 1};
  const half8 mixed = left * right + 0.3 - left / right, root = ipu::sqrt(ipu::fabs(left));
  for (int lane = 0; lane < 8; ++lane) {
    assert(same(mixed[lane], left[lane] * right[lane] + half(0.3) - left[lane] / right[lane]));
    assert(same(root[lane], std::sqrt(std::fabs(left[lane]))));
    assert((left < right)[lane] == -(left[lane] < right[lane]));
  }
  assert(same(half4_fmax(four, 0.5)[2], -a > 0.5 ? -a : half(0.5)));
  assert(!__builtin_ipu_isfinite(four)[0] == !std::isfinite(a));
  assert(!__builtin_ipu_isinf(four)[0] == !std::isinf(a) && __builtin_ipu_isnan(a) == (a != a));
  assert(same((2 - four)[2], 2 + a) && same((half2{a, b} * b)[1], b * b));
}

static void check_quarters() {
  for (auto format : {quarter_metadata::f143, quarter_metadata::f152}) {
    const quarter_metadata metadata = {format, -3};
    for (unsigned char bits = 0; bits < 0x7f; ++bits) {
      const unsigned char next = bits + 1;
      const float low = poplar::toFloat({bits}, metadata), high = poplar::toFloat({next}, metadata);
      assert(low < high && poplar::toQuarter(-high, metadata).bits == (next | 0x80));
      assert(poplar::toQuarter((low + high) / 2, metadata).bits == (next & ~1));
    }
    const float largest = format == quarter_metadata::f143 ? 240 : 57344;
    assert(poplar::toFloat({0x7f}, {format, 0}) == largest);
    assert(poplar::toQuarter(1e6, metadata).bits == 0x80);
    assert(poplar::toQuarter(1e6, metadata, false).bits == 0x7f);
  }
}

int main() {
  for (unsigned bits = 0; bits < 65536; ++bits) {
    const half a = half::fromBits(bits), b = half::fromBits(bits * 25173 + 13849);
    const half results[] = {a + b, a - b, a * b, a / b, a * 1.0005f, a * 1.00048828126, int(bits)};
    std::fwrite(results, sizeof results, 1, stdout);
    check_vectors(a, b);
  }
  check_quarters();

  float values[] = {1, -2, 3, 4};
  const float2 *source = reinterpret_cast<float2 *>(values);
  const auto [x, y] = ipu::clamp(ipu::load_postinc(&source, 1) * 0.5, float2{0, 9});
  assert(x == 0.5 && y == 0 && (*source)[0] == 3);
  assert((uint2(float2{1, 2}) >> 23)[1] == 128 && ipu::sum(half4{1, 2, 3, 4})[1] == 7);
  assert(is<half>(ipu::exp(half(1))) && is<float>(ipu::fmax(half(1), 2.f)));
}
