"""Compiles one translation to an object file, and learns its vertices on the way.

The C++ compiler runs twice: with `-E`, to show the declarations, and then on the source with a
probe of them appended.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from lark import Token, UnexpectedInput

from ipupyc import paths
from ipupyc.diagnostics import CompileError, Span
from ipupyc.extract import writer
from ipupyc.extract.blocks import Block
from ipupyc.toolchain.cxx import Compiler, Outcome
from ipupyc.toolchain.description import BuildOptions, VertexType
from ipupyc.toolchain.messages import Reporter, missing_header
from ipupyc.toolchain.reflection.brackets import TokenError
from ipupyc.toolchain.reflection.declarations import Candidate, find_candidates
from ipupyc.toolchain.reflection.expanded import Expansion, read_expansion
from ipupyc.toolchain.reflection.probe import PROBE_PATH, read_vertices, write_probe
from ipupyc.toolchain.translation import Translation, write_text

_FLAGS = [
    "-std=gnu++17",
    "-fPIC",
    "-fvisibility=hidden",
    # As on an IPU, and so that results do not depend on the host.
    "-fsigned-char",
    "-ffp-contract=off",
    # The probe looks at private members of classes that need not have a standard layout.
    "-fno-access-control",
    "-Wno-invalid-offsetof",
    "-Wno-attributes",
    "-Wreturn-type",
    "-DIPUPYC_LINKED_KERNELS",
]


@dataclass
class CompiledObject:
    """`outside_headers` are the files that the compiler read from outside the mirror."""

    file_name: str
    code: bytes
    vertices: list[tuple[VertexType, Span]]
    outside_headers: list[str]
    warnings: list[str]


class ObjectBuilder:
    """Making one expands the source, which completes the translation's list of headers."""

    def __init__(
        self,
        translation: Translation,
        number: int,
        options: BuildOptions,
        compiler: Compiler,
        folder: Path,
    ) -> None:
        self._translation = translation
        self._number = number
        self._compiler = compiler
        self._folder = folder
        self._flags = [*_FLAGS, *compiler.plain_message_flags, f"-O{options.optimisation}"]
        self._flags += ["-isystem", str(paths.INCLUDE)]
        self._flags += [f"-I{translation.mirror_path(path)}" for path in options.include_paths]
        self._flags += map(_define_flag, options.defines)

        outcome = self._expand()
        self._expansion = read_expansion(outcome.output)
        self._reporter = Reporter(translation, self._expansion.system_headers)
        self._reporter.check(outcome.messages, outcome.succeeded)
        self._candidates = self._find_candidates(self._expansion)

    def compile(self) -> CompiledObject:
        name, entry_prefix = f"source{self._number}.o", f"ipupyc_vertex_{self._number}_"
        outcome = self._run(["-c", "-o", name], write_probe(self._candidates, entry_prefix))
        if not outcome.succeeded and PROBE_PATH in outcome.messages:
            # A missing brace or semicolon at the end of the source would be blamed on the probe.
            self._check_syntax()
        warnings = self._reporter.check(outcome.messages, outcome.succeeded)
        code = (self._folder / name).read_bytes()
        try:
            found = list(read_vertices(code, self._candidates, entry_prefix))
        except TokenError as error:
            raise CompileError(error.message, self._span(error.token)) from None
        vertices = [(vertex, self._span(candidate.word)) for vertex, candidate in found]
        outside = [path for path in sorted(self._expansion.entered) if self._is_outside(path)]
        return CompiledObject(name, code, vertices, outside, warnings)

    def _expand(self) -> Outcome:
        while True:
            self._translation.write_mirror(self._folder)
            outcome = self._run(["-E"])
            header = missing_header(outcome.messages)
            if header is None or not self._translation.add_computed_include(header):
                return outcome

    def _find_candidates(self, expansion: Expansion) -> list[Candidate]:
        try:
            return find_candidates("\n".join(expansion.lines))
        except TokenError as error:
            raise CompileError(error.message, self._span(error.token)) from None
        except UnexpectedInput as error:
            self._check_syntax()
            path, line = expansion.origins[max(error.line, 0) - 1]
            at = self._reporter.word_span(path, line, "")
            raise CompileError("cannot follow the brackets here to look for vertices", at) from None

    def _check_syntax(self) -> None:
        outcome = self._run(["-fsyntax-only"])
        self._reporter.check(outcome.messages, outcome.succeeded)

    def _run(self, flags: list[str], probe: str = "") -> Outcome:
        translation = self._translation
        parts = [part for file in translation.files for part in file.parts]
        kernels = {part.kernel.id: part.kernel for part in parts if isinstance(part, Block)}
        records = [writer.block_record(kernel) for kernel in kernels.values()]
        prologue = writer.write_prologue(["#include <ipupyc/probe.hpp>\n", *records])
        # It lies beside the source's mirror, so that quoted includes are found from there.
        beside = os.path.dirname(translation.mirror_path(translation.main.path))
        name = f"{beside}/.ipupyc-{self._number}.cpp"
        body = translation.body(translation.main, self._folder)
        write_text(self._folder / name, prologue + body + probe)
        return self._compiler.run([*self._flags, *flags, name], self._folder)

    def _span(self, token: Token) -> Span:
        assert token.line is not None
        return self._reporter.word_span(*self._expansion.origins[token.line - 1], str(token))

    def _is_outside(self, path: str) -> bool:
        """Our own headers are left out, being part of the toolchain's fingerprint."""
        inside = (self._folder, paths.INCLUDE)
        return os.path.isabs(path) and not any(map(Path(path).is_relative_to, inside))


def _define_flag(definition: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*(\([^()]*\))?(=.*)?", definition):
        raise CompileError(f"-D needs NAME or NAME=VALUE on one line, not {definition!r}")
    return f"-D{definition}"
