import pytest

from ipupyc import CompileError
from ipupyc.toolchain import load_codelets


def test_a_suggestion_is_never_one_of_our_headers_own_names(tmp_path):
    source = tmp_path / "missing.cpp"
    source.write_text(
        "#include <poplar/Vertex.hpp>\n"
        "struct V : poplar::Vertex { void compute() {\n"
        "#pragma IPUpy_start [input]\n"
        "#pragma IPUpy_end\n"
        "} };\n"
    )
    with pytest.raises(CompileError, match="missing.cpp:3:.*cannot bind 'input'") as caught:
        load_codelets(source)
    assert "ipupyc::" not in str(caught.value)
