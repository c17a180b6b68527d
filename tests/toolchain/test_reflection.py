"""Finding vertices and fields, and running them through the ABI."""

import ctypes
import struct

import pytest

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import load_codelets
from ipupyc.toolchain.reflection.brackets import MAX_DEPTH

HEAD = "#include <poplar/Vertex.hpp>\nusing namespace poplar;\n"

MANY_KINDS = """
#include <array>
enum class Op { add, subtract };
static const int table[] = {1, 2, 3};
struct Helper { int first; bool compute(); };
using Parent = Vertex;

struct Kinds final : Parent {
  Input<float> a;
  Output<unsigned short> b;
  InOut<Vector<bool, VectorLayout::ONE_PTR, 8>> c, d;
  Vector<Input<Vector<char>>> e;
  const Vector<long long> f;
  mutable Op g;
  float h = 1.5f;
  signed char i{-3};
  unsigned long long j = ~0ull;
  int scratch[20] = {};
  std::array<float, 9> more;
  struct { int x, y; } point;
  unsigned bits : 3;
  static constexpr int shared = 1;
  int helper() const { int local = 0; return local; }
  bool operator<(const Kinds &) const;
  bool compute() { return true; }
};

namespace outer::inner {
template <class T> class Common : public Vertex {
protected:
  Input<Vector<T>> in;
};
template <class T, int N = (2 > 1)>
class [[poplar::constraint("elem(*in) != elem(*out)")]] alignas(32) Scale : Common<T> {
  Scale();
  Output<Vector<T>> out;
public:
  void compute() { out[0] = this->in[0] * N; }
};
template <> struct Scale<bool, 0> : Vertex { int only; void compute() {} };
#define INSTANTIATE(type) template class Scale<type, 2>;
INSTANTIATE(unsigned int)
}
template class outer::inner::Scale<float, 1 + 2>;

template <Op op> struct Apply : std::conditional_t<true, Vertex, Helper> { void compute() {} };
template struct Apply<Op::subtract>;
namespace { struct Group { struct Nested : Vertex { void compute() {} }; }; }
#if 0
struct Dead : Vertex { void compute() {} };
#endif
#define out broken
"""


def test_vertices_and_fields(write, each_compiler):
    vertices = load_codelets(write("v.cpp", HEAD + MANY_KINDS)).vertices
    assert {name: [field.name for field in each.fields] for name, each in vertices.items()} == {
        "Kinds": list("abcdefghij"),
        "outer::inner::Scale<bool,0>": ["only"],
        "outer::inner::Scale<unsigned int,2>": ["in", "out"],
        "outer::inner::Scale<float,1+2>": ["in", "out"],
        "Apply<Op::subtract>": [],
        "Group::Nested": [],
    }
    assert vertices["outer::inner::Scale<float,1+2>"].alignment == 32
    fields = vertices["Kinds"].fields
    assert [(f.direction, f.form, f.dtype, f.offset, f.default) for f in fields] == [
        ("input", "scalar", "float32", 0, None),
        ("output", "scalar", "uint16", 8, None),
        ("inout", "vector", "bool", 16, None),
        ("inout", "vector", "bool", 32, None),
        ("input", "rows", "int8", 48, None),
        ("state", "vector", "int64", 64, None),
        ("state", "scalar", "int32", 80, None),
        ("state", "scalar", "float32", 84, 1.5),
        ("state", "scalar", "int8", 88, -3),
        ("state", "scalar", "uint64", 96, 2**64 - 1),
    ]
    assert [field.name for field in fields if field.is_text] == ["e"]


def test_namesakes_keep_their_own_defaults(write):
    vertex = "struct V : Vertex {{ int n{}; void compute() {{}} }};"
    text = f"{vertex.format('')} namespace a {{ {vertex.format(' = 5')} }}"
    vertices = load_codelets(write("v.cpp", HEAD + text)).vertices
    assert [vertices[name].fields[0].default for name in ("V", "a::V")] == [None, 5]


def test_an_entry_runs_on_bytes_that_the_host_wrote(write, each_compiler):
    source = """
    #include <stdexcept>
    struct Sum : Vertex {
      Vector<Input<Vector<int>>> rows;
      Output<int> total, copy;
      int mode;
      bool compute() {
        if (mode == 2) throw std::runtime_error("a long explanation");
        if (mode == 3) throw 7;
        if (mode == 4) throw ipupyc::BlockFailed{};
        total = 0;
        for (const auto &row : rows) for (int value : row) *total += value;
        copy = total;
        return mode == 0;
      }
    };
    """
    codelets = load_codelets(write("v.cpp", HEAD + source))
    entry = ctypes.CDLL(str(codelets.library))[codelets.vertices["Sum"].entry]
    numbers = (ctypes.c_int * 5)(1, 20, 300, -1, -1)
    base = ctypes.addressof(numbers)
    rows = ctypes.create_string_buffer(struct.pack("PNPN", base, 1, base + 4, 2))

    def run(mode):
        state = struct.pack("PNPPi", ctypes.addressof(rows), 2, base + 12, base + 16, mode)
        message = ctypes.create_string_buffer(8)
        status = entry(ctypes.create_string_buffer(state), 0, message, ctypes.c_size_t(7))
        return status, message.value

    assert list(map(run, range(5))) == [
        (0, b""),
        (1, b""),
        (3, b"a long"),
        (3, b"an exc"),
        (2, b""),
    ]
    assert numbers[3:] == [321, 321]


@pytest.mark.parametrize(
    ("members", "culprit", "cause"),
    [
        ("void Compute() {}", "V", "no compute()"),
        ("virtual void compute() {}", "V", "virtual"),
        ("Input<int> many[2]; void compute() {}", "many", "cannot be a member"),
        ("Input<Vector<int *>> odd; void compute() {}", "odd", "cannot be a member"),
        ("int table[2] = {1, 2}; void compute() {}", "table", "would be lost"),
        ("V(); int n = 2 + 2; void compute() {}", "n", "would be lost"),
        ("int &elsewhere; void compute() {}", "V", "cannot name"),
    ],
)
def test_vertices_that_the_host_could_not_build(write, members, culprit, cause):
    with pytest.raises(CompileError, match=cause.replace("()", "")) as caught:
        load_codelets(write("v.cpp", f"{HEAD}struct V : Vertex {{ {members} }};"))
    at = caught.value.at
    assert (at.line, at.line_text[at.column : at.column + at.length]) == (3, culprit)


def test_the_limit_on_nesting(write):
    def nested(depth):
        vertex = "struct V : Vertex { int n; void compute() { n = 1; } };"
        return write("v.cpp", HEAD + "namespace a {" * (depth - 2) + vertex + "}" * (depth - 2))

    assert len(load_codelets(nested(MAX_DEPTH)).vertices) == 1
    with pytest.raises(CompileError, match=r"v\.cpp:3:.* at most 200 deep"):
        load_codelets(nested(MAX_DEPTH + 1))


def test_plain_numbers_are_defaults_though_the_constructor_is_undefined(write, each_compiler):
    members = "V(); int a = -4, b{0x10}; float c = 1e-3; double d = .1f; bool e = true; int f{};"
    source = write("v.cpp", f"{HEAD}class V : Vertex {{ {members} void compute() {{}} }};")
    defaults = [field.default for field in load_codelets(source).vertices["V"].fields]
    assert defaults == [-4, 16, 1e-3, 0.10000000149011612, 1, None]


def test_vertices_that_cannot_be_constants(write, each_compiler):
    source = """#include <poplar/Vertex.hpp>
    struct A : poplar::Vertex { volatile int n; void compute() {} };
    struct B : poplar::Vertex { B(); const int n; void compute() {} };
    struct C : poplar::Vertex { ~C(); int n; void compute() {} };
    struct D : poplar::Vertex { mutable int m; int n = 3; void compute() {} };"""
    vertices = load_codelets(write("v.cpp", source)).vertices.values()
    assert [[field.default for field in each.fields] for each in vertices] == [[None]] * 3 + [
        [None, 3]
    ]
