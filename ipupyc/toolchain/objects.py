"""Compiles one translation to an object file, and learns its vertices on the way.

The C++ compiler runs twice: with `-E`, to show the declarations, and then on the source with a
probe of them appended. The second run is cached by what the first one shows, so an unchanged
source is not compiled again when it is linked with others.
"""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from lark import Token, UnexpectedInput

from ipupyc import paths
from ipupyc.diagnostics import CompileError, Span
from ipupyc.extract import writer
from ipupyc.extract.blocks import Block
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.addressing import addresses_taken
from ipupyc.toolchain.cache import Entry, digest
from ipupyc.toolchain.cxx import Compiler, Outcome, Symbol, compiler_identity, read_symbols
from ipupyc.toolchain.description import SHARED_BY_TILES, BuildOptions, VertexType
from ipupyc.toolchain.leniency import lenient_flags
from ipupyc.toolchain.messages import Reporter, missing_header
from ipupyc.toolchain.reflection.brackets import TokenError
from ipupyc.toolchain.reflection.declarations import Candidate, find_candidates
from ipupyc.toolchain.reflection.expanded import Expansion, read_expansion
from ipupyc.toolchain.reflection.probe import (
    PROBE_PATH,
    read_full_names,
    read_vertices,
    write_probe,
)
from ipupyc.toolchain.statics import find_mutable_statics
from ipupyc.toolchain.translation import Translation, write_text

_ELF_MARKER = b"\x7fELF"
_NO_OUTPUT_HINT = "check CXX and any -X flags"
_FLAGS = [
    "-std=gnu++17",
    "-fPIC",
    "-fvisibility=hidden",
    # As on an IPU, and so that results do not depend on the host.
    "-fsigned-char",
    "-ffp-contract=off",
    "-fno-math-errno",
    # Else the C library's header turns printf and putchar into calls that are not wrapped.
    "-U_FORTIFY_SOURCE",
    "-D__NO_INLINE__",
    # A frame too large for a tile's stack must meet the guard, not step over it into another's.
    "-fstack-clash-protection",
    # The probe looks at private members of classes that need not have a standard layout.
    "-fno-access-control",
    "-Wno-invalid-offsetof",
    "-Wno-attributes",
    "-Wreturn-type",
    # Running off the end of a function that should return a value must not run on into the next.
    "-fsanitize=return",
    "-fsanitize-undefined-trap-on-error",
    "-D__POPC__",
    "-DIPUPYC_LINKED_KERNELS",
]


@dataclass
class CompiledObject:
    code: bytes
    vertices: list[tuple[VertexType, Span]]
    warnings: list[str]


class ObjectBuilder:
    """Making one expands the source, which completes the translation's list of headers.

    `name` is the same for the same source and options, whatever else is being built with them.
    """

    def __init__(
        self, translation: Translation, options: BuildOptions, compiler: Compiler, folder: Path
    ) -> None:
        self.translation = translation
        self._compiler = compiler
        self._folder = folder
        self._flags = [*_FLAGS, *compiler.plain_message_flags, f"-O{options.optimisation}"]
        self._flags += ["-isystem", str(paths.INCLUDE)]
        self._flags += [f"-I{translation.mirror_path(path)}" for path in options.include_paths]
        self._flags += _mode_flags(options, translation)
        self._flags += [*map(_define_flag, options.defines), *options.compiler_flags]

        outcome = self._expand()
        # The markers name the mirror's folders, which make no difference to the object.
        self._expanded_text = re.sub(r'(?m)^# \d+ ".*\n', "", outcome.output)
        self._expansion = read_expansion(outcome.output)
        self._reporter = Reporter(translation, self._expansion.system_headers)
        self._reporter.check(outcome.messages, outcome.succeeded)
        self._candidates = self._find_candidates(self._expansion)

        sources = [file.source for file in translation.files]
        self.name = digest(repr(options), *(f"{each.path}\0{each.text}" for each in sources))[:16]
        self._entry_prefix = f"ipupyc_vertex_{self.name}_"
        self._probe = write_probe(self._candidates, self._entry_prefix)

    @property
    def outside_headers(self) -> list[str]:
        """The files that the compiler read from outside the mirror."""
        return [path for path in sorted(self._expansion.entered) if self._is_outside(path)]

    def digest_of_expanded(self, path: str) -> str:
        """Changes with a file's code, and with the macros that it uses."""
        lines = zip(self._expansion.lines, self._expansion.origins, strict=True)
        return digest(*(word for text, (at, _) in lines if at == path for word in text.split()))

    def compile(self) -> CompiledObject:
        key = digest(fingerprint.of_codelets(), compiler_identity(), self.name, self._expanded_text)
        entry = Entry("objects", key)
        stored = entry.read()
        if stored is None:
            # The probe's answers are read from the object, so it must hold machine code.
            code, messages = self.translate(["-c", "-fno-lto"])
            if not code.startswith(_ELF_MARKER):
                raise CompileError("the C++ compiler wrote no object file", hint=_NO_OUTPUT_HINT)
            symbols = read_symbols(self._folder / "output")
            facts = [messages + self._warn_of_statics(symbols), read_full_names(symbols)]
            stored = json.dumps(facts).encode() + b"\n" + code
            entry.write(stored)
        report, _, code = stored.partition(b"\n")
        warnings, full_names = json.loads(report)
        try:
            found = list(read_vertices(code, self._candidates, self._entry_prefix, full_names))
        except TokenError as error:
            raise CompileError(error.message, self._span(error.token)) from None
        vertices = [(vertex, self._span(candidate.word)) for vertex, candidate in found]
        return CompiledObject(code, vertices, warnings)

    def translate(self, flags: list[str]) -> tuple[bytes, list[str]]:
        """What the compiler makes of the source and its probe, and its warnings."""
        flags = [*flags, *self._anonymous_paths(), "-o", "output"]
        outcome = self._run(flags, self._probe)
        if not outcome.succeeded and (lenient := lenient_flags(outcome.messages)):
            self._flags += lenient
            outcome = self._run(flags, self._probe)
        if not outcome.succeeded and PROBE_PATH in outcome.messages:
            # A missing brace or semicolon at the end of the source would be blamed on the probe.
            self._check_syntax()
        warnings = self._reporter.check(outcome.messages, outcome.succeeded)
        output = self._folder / "output"
        if not output.exists():
            raise CompileError("the C++ compiler wrote no output", hint=_NO_OUTPUT_HINT)
        return output.read_bytes(), warnings

    def _warn_of_statics(self, symbols: list[Symbol]) -> list[str]:
        return [
            self._reporter.word_span(path, line, name).render(
                "warning", f"'{name}' {SHARED_BY_TILES}", "make it const, or a field of the vertex"
            )
            for name, path, line in find_mutable_statics(symbols, self._expansion)
        ]

    def _anonymous_paths(self) -> list[str]:
        """Keeps this machine's folders out of debugging information."""
        names = {self._folder: ".", paths.INCLUDE: "ipupyc/include", Path(self._beside): "."}
        return [
            f"-fdebug-prefix-map={at}={name}" for at, name in names.items() if "=" not in str(at)
        ]

    @property
    def _beside(self) -> str:
        """The folder of the source's mirror, from where quoted includes are found."""
        return os.path.dirname(self.translation.mirror_path(self.translation.main.path))

    def _expand(self) -> Outcome:
        while True:
            self.translation.write_mirror(self._folder)
            outcome = self._run(["-E"])
            header = missing_header(outcome.messages)
            if header is None or not self.translation.add_computed_include(header):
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
        translation = self.translation
        parts = [part for file in translation.files for part in file.parts]
        kernels = {part.kernel.id: part.kernel for part in parts if isinstance(part, Block)}
        records = [writer.block_record(kernel) for kernel in kernels.values()]
        prologue = writer.write_prologue(["#include <ipupyc/probe.hpp>\n", *records])
        name = f"{self._beside}/.ipupyc.cpp"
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


def _mode_flags(options: BuildOptions, translation: Translation) -> list[str]:
    flags = ["-mf16c"] if fingerprint.cpu_has("f16c") else []
    if options.checked:
        places = addresses_taken(file.source.lines for file in translation.files)
        flags += ["-DIPUPYC_CHECKED", f'-DIPUPYC_ADDRESSES_TAKEN="{places}"']
    if options.as_ipu:
        flags.append("-D__IPU__")
        if not any(name.startswith("__IPU_ARCH_VERSION__") for name in options.defines):
            flags.append("-D__IPU_ARCH_VERSION__=2")
    return flags


def _define_flag(definition: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*(\([^()]*\))?(=.*)?", definition):
        raise CompileError(f"-D needs NAME or NAME=VALUE on one line, not {definition!r}")
    return f"-D{definition}"
