import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def toolchain_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def write(tmp_path, monkeypatch, toolchain_cache):
    """Move to an empty folder, and give a function that writes files there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPUPYC_CACHE", str(toolchain_cache))

    def write(name, content=""):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def write_vertex(write):
    """Write a vertex `V` whose compute() holds one block. With no `head`, that starts on line 6."""

    def write_vertex(name="v.cpp", python="pass", head="", bindings="[x]"):
        return write(
            name,
            f"#include <poplar/Vertex.hpp>\n{head}\nstruct V : poplar::Vertex {{\n"
            "  poplar::InOut<poplar::Vector<int>> x;\n  void compute() {\n"
            f"#pragma IPUpy_start {bindings}\n{python}\n#pragma IPUpy_end\n  }}\n}};\n",
        )

    return write_vertex


@pytest.fixture(params=["g++", "clang++"])
def each_compiler(request, monkeypatch):
    if shutil.which(request.param) is None:
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("CXX", request.param)
    return request.param
