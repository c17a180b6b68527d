"""Codelets that are written as Poplar's users write them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from benches import Bench

import ipupyc
from ipupyc import program, toolchain
from ipupyc.toolchain.addressing import addresses_taken

SOURCE = Path(__file__).with_name("codelets.cpp")


@pytest.fixture(params=["g++", "clang++"])
def each_compiler(request, monkeypatch):
    if shutil.which(request.param) is None:
        pytest.skip(f"{request.param} is not installed")
    toolchain.runtime_library()
    monkeypatch.setenv("CXX", request.param)


def run(name, tensors, state=(), **options):
    """Run a vertex on tile 1, over arrays that are on tile 0. Give what those then hold."""
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=2, tile_memory=2**22))
    graph.add_codelets(SOURCE, **options)
    step = graph.add_compute_set("step")
    vertex = graph.add_vertex(step, name)
    graph.set_tile_mapping(vertex, 1)
    for field, values in tensors.items():
        tensor = graph.add_variable(values.dtype, values.shape, field)
        graph.set_tile_mapping(tensor, 0)
        graph.set_initial_value(tensor, values)
        graph.create_host_read(field, tensor)
        graph.connect(vertex[field], tensor)
    for field, value in dict(state).items():
        graph.set_initial_value(vertex[field], value)
    with ipupyc.Engine(graph, [program.Execute(step)]) as engine:
        engine.run(0)
        return {field: engine.read_tensor(field) for field in tensors}


def test_descriptions(each_compiler):
    vertices = toolchain.load_codelets(SOURCE).vertices
    add = vertices["ops::Apply<Op::add,half>"]
    assert (add.workers, vertices["RowSums"].workers) == (6, 1)
    described = [
        (field.name, field.direction, field.form, field.dtype, field.alignment, field.default)
        for field in add.fields + vertices["RowSums"].fields
    ]
    assert described == [
        ("in", "input", "vector", "float16", 8, None),
        ("by", "input", "scalar", "float16", 1, None),
        ("out", "output", "vector", "float16", 16, None),
        ("size", "state", "scalar", "uint16", 1, None),
        ("rows", "input", "rows", "float16", 8, None),
        ("sums", "output", "vector", "float32", 1, None),
        ("weights", "state", "vector", "float16", 1, None),
        ("bias", "state", "scalar", "float16", 1, 0.5),
    ]
    for name in ["ops::Apply< Op::add, half >", "ops::Apply<ops::Op::add,half,unsigned short>"]:
        assert toolchain.match_vertex(vertices, name) is add
    multiply = toolchain.match_vertex(vertices, "ops::Apply<ops::Op::multiply,float,unsigned int>")
    assert multiply.name == "ops::Apply<Op::multiply,float,unsigned>"
    assert toolchain.match_vertex(vertices, "ops::Apply<Op::add,float>") is None


def test_six_workers_share_a_vector_of_halves(each_compiler):
    values, by = np.linspace(-3, 2050, 29).astype("float16"), np.array(0.3, "float16")
    tensors = {"in": values, "by": by, "out": np.zeros_like(values)}
    result = run("ops::Apply<Op::add,half>", tensors, {"size": 29})
    assert result["out"].tolist() == (values + by).tolist()


def test_lists_scalar_edges_and_state_vectors(each_compiler):
    tensors = {"rows": np.arange(6, dtype="float16").reshape(2, 3), "sums": np.zeros(2, "float32")}
    assert run("RowSums", tensors, {"weights": [2, -1]})["sums"].tolist() == [6.5, -11.5]


def test_fields_are_aligned_though_their_tensors_are_not():
    bench = Bench(1, SOURCE)
    data = bench.variable("data", [9] * 10, "int8")
    rows = data[4:].reshape(2, 3)
    bench.vertex("Alignments", rows=rows, before=[1], state=[1], remainders=data[1:4])
    assert bench.result("data")[:5] == [9, 0, 0, 0, 9]


def test_quarters_come_with_their_metadata(each_compiler):
    # From f143 with a scale of 2 to f152 with one of -1: the numbers are 4 and -6.
    given = {"in": [[0x40], [0xC4]], "in_metadata": 0x82, "out": [0, 0], "out_metadata": 0x3F}
    tensors = {field: np.array(values, "uint8") for field, values in given.items()}
    assert run("Requantise", tensors)["out"].tolist() == [0x4C, 0xCE]


def test_python_rounds_to_half_as_numpy_does():
    given = np.arange(2**16, dtype="uint16").view("float16")
    with np.errstate(all="ignore"):
        exact = given.astype("float64")
        # Ties, and the doubles on either side of them.
        wide = (exact + np.roll(exact, -1)) / 2 * (1 + (np.arange(2**16) % 3 - 1) * 2.0**-50)
        wide[:4] = 65519.99, 65520, -1e300, 1e-300
        expected = wide.astype("float16")
    tensors = {"wide": wide, "given": given, "scalar": np.array(0.1, "float16")}
    result = run("PythonHalves", tensors | {"narrowed": given, "widened": wide})
    np.testing.assert_array_equal(result["narrowed"], expected)
    np.testing.assert_array_equal(result["widened"], exact)
    assert (np.signbit(result["widened"]) == np.signbit(given))[~np.isnan(given)].all()


def test_code_for_hardware_is_tried_under_a_flag(each_compiler, capfd):
    values = np.linspace(0, 60000, 16).astype("float16")
    tensors = {"in": values, "out": np.zeros_like(values)}
    run("Roots", tensors)
    result = run("Roots", tensors, as_ipu=True)
    assert result["out"].tolist() == (np.sqrt(values) * np.float16(0.1)).tolist()
    assert capfd.readouterr().out == "no SIMD\ntile 1, version 2\n"


def test_printf_keeps_the_order_of_tiles_and_workers(each_compiler, ipupyc_command):
    names = ",".join(map(str, range(50)))
    output, _ = ipupyc_command("run", str(SOURCE), "--vertex=Chatter", "-f", f"name={names}")
    lines = ["".join(f"{tile}.{worker} " for worker in range(6)) for tile in range(50)]
    assert output.splitlines() == lines


@pytest.mark.parametrize(
    ("how", "line", "cause"),
    [
        (1, "assert(", "how[0] != 1"),
        (2, "how[-1]", "index -1 is outside field 'how', whose size is 2"),
        (3, "rows[1][how", "index 2 is outside row 1 of field 'rows', whose size is 2"),
        (4, "rows[2][", "index 2 is outside field 'rows', whose size is 2"),
        (5, None, "failed on tile 1, in worker 4\ncompute() returned false"),
        (6, "0 : how[2]", "index 2 is outside field 'how', whose size is 2"),
        (7, None, "segmentation fault"),
    ],
)
def test_mistakes_name_their_place(each_compiler, how, line, cause):
    tensors = {"rows": np.zeros((2, 2), "int32"), "how": np.array([how, 0], "int32")}
    with pytest.raises(ipupyc.TileError, match="vertex 'Careless' failed on tile 1") as caught:
        run("Careless", tensors, checked=True)
    assert cause in str(caught.value)
    if line is not None:
        number = SOURCE.read_text().partition(line)[0].count("\n") + 1
        assert f"codelets.cpp:{number}: {cause}" in str(caught.value)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("copy(&a[0], &a[n], (char *)&this->b[at[i]]);", "1:a:1 1:b:1"),
        ("return &(rows[i][n]);", "1:rows:2"),
        ("if (&a[n] != p && a[n] && b[n] & c[n] && (x) & d[n]) f(&e[n].x);", ""),
    ],
)
def test_only_an_address_may_be_one_beyond_the_end(line, words):
    assert addresses_taken([[line]]).split() == words.split()


def test_a_built_file_can_be_checked(ipupyc_command):
    ipupyc_command("build", str(SOURCE), "-o", "built.gp")
    ipupyc_command.write("rows.csv", "1,2\n3,4\n")
    fields = ["--vertex=Careless", "--tiles=1", "-f", "how=3,0", "-f", "rows=rows.csv"]
    _, errors = ipupyc_command("run", "built.gp", "--checked", *fields, status=1)
    assert "index 2 is outside row 1 of field 'rows'" in errors


def test_a_missing_return_is_foretold_and_fails_the_tile(each_compiler, ipupyc_command):
    text = "#include <poplar/Vertex.hpp>\nstruct V : poplar::Vertex {\n  bool compute() {}\n};"
    _, errors = ipupyc_command("run", ipupyc_command.write("v.cpp", text), "--tiles=1", status=1)
    assert errors.startswith("v.cpp:3:") and "warning: this function returns no value" in errors
    assert "vertex 'V' failed on tile 0" in errors and "missing return" in errors


@pytest.mark.parametrize(
    "prelude",
    [
        "",
        "using namespace std;",
        "template <class T> T abs(T x) { return x < 0 ? T(-x) : x; }",
        "static float abs(float x) { return fabsf(x); }",
    ],
)
def test_abs_without_std_keeps_fractions(each_compiler, prelude, tmp_path, capfd):
    (source := tmp_path / "abs.cpp").write_text(f"""
        #include <poplar/Vertex.hpp>
        #include <cmath>
        #include <cstdio>
        {prelude}
        struct Sizes : poplar::Vertex {{
          bool compute() {{
            printf("%g %g %d\\n", double(abs(-0.5f)), double(abs(half(-1.75f))), abs(-3));
            return true;
          }}
        }};
    """)
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=1))
    graph.add_codelets(source)
    step = graph.add_compute_set("step")
    graph.set_tile_mapping(graph.add_vertex(step, "Sizes"), 0)
    with ipupyc.Engine(graph, [program.Execute(step)]) as engine:
        engine.run(0)
    assert capfd.readouterr().out == "0.5 1.75 3\n"
