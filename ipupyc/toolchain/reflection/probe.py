"""Writes the C++ that asks about candidate vertices, and reads the answers from the object file.

The other half, with the layout of the answers, is `runtime/include/ipupyc/probe.hpp`.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ipupyc.toolchain.cxx import Symbol
from ipupyc.toolchain.description import Direction, Field, Form, VertexType
from ipupyc.toolchain.reflection.brackets import TokenError
from ipupyc.toolchain.reflection.declarations import Candidate, Member

PROBE_PATH = "<vertex entries>"

_CLASS_MARKER = b"\x7fipupyc:class:1\0"
_CLASS = struct.Struct("=5Q")
_MEMBER = struct.Struct("=10Qqd")
_NAMED = re.compile(r"void ipupyc::probe::leave_name<(\d+)u, (.*?) ?>\(\)")
_DIRECTIONS: tuple[Direction, ...] = ("input", "output", "inout", "state")
_FORMS: tuple[Form, ...] = ("scalar", "vector", "rows")
_DTYPES = {
    "?": "bool",
    "b": "int8",
    "B": "uint8",
    "h": "int16",
    "H": "uint16",
    "i": "int32",
    "I": "uint32",
    "q": "int64",
    "Q": "uint64",
    "e": "float16",
    "f": "float32",
    "d": "float64",
}


class _ClassKind(IntEnum):
    OTHER = 0
    VERTEX = 1
    WITHOUT_COMPUTE = 2
    HAS_VIRTUALS = 3


class _MemberKind(IntEnum):
    ABSENT = 0
    FIELD = 1
    PLAIN_DATA = 2
    UNSUPPORTED = 3


class _MemberReport(NamedTuple):
    kind: int
    offset: int
    size: int
    direction: int
    shape: int
    element: int
    is_text: int
    alignment: int
    has_metadata: int
    has_value: int
    integer_value: int
    real_value: float


def write_probe(candidates: list[Candidate], entry_prefix: str) -> str:
    """The text to append to the source. A candidate's entry is the prefix and its index."""
    names = dict.fromkeys(str(member.word) for each in candidates for member in each.members)
    probes = {name: f"ipupyc_member_{number}" for number, name in enumerate(names)}
    # The names are from after macro expansion, and must not be expanded a second time.
    spelled = " ".join(" ".join([each.spelling, *each.namespaces]) for each in candidates)
    words = {*names, *re.findall(r"\b[^\W\d]\w*", spelled)} - {"and", "or", "not", "xor"}
    lines = ["", f'#line 1 "{PROBE_PATH}"', *(f"#undef {word}" for word in sorted(words))]
    lines += [f"IPUPYC_PROBE_MEMBER({probe}, {name})" for name, probe in probes.items()]
    for number, candidate in enumerate(candidates):
        alias = f"ipupyc_class_{number}"
        arguments = ", ".join([alias, *(f"::{probes[each.word]}" for each in candidate.members)])
        lines += [f"{opening} {{" for opening in candidate.namespaces]
        lines.append(f"using {alias} = {candidate.spelling};")
        lines.append(f"IPUPYC_PROBE_VERTEX({entry_prefix}{number}, {number}, {arguments})")
        lines.append("}" * len(candidate.namespaces))
    return "\n".join([*lines, ""])


def read_full_names(symbols: list[Symbol]) -> dict[str, str]:
    """What the compiler calls each candidate, by its index in decimal."""
    return {named[1]: named[2] for name, _ in symbols if (named := _NAMED.fullmatch(name))}


def read_vertices(
    code: bytes, candidates: list[Candidate], entry_prefix: str, full_names: dict[str, str]
) -> Iterator[tuple[VertexType, Candidate]]:
    """The candidates that are vertices. Raises TokenError for one that the host could not build."""
    ends = [marker.end() for marker in re.finditer(re.escape(_CLASS_MARKER), code)]
    reports = {_CLASS.unpack_from(code, end)[0]: end for end in ends}
    for number, candidate in enumerate(candidates):
        _, kind, size, alignment, workers = _CLASS.unpack_from(code, reports[number])
        _check_class(candidate, kind, workers)
        if kind != _ClassKind.VERTEX:
            continue
        start = reports[number] + _CLASS.size
        rows = _MEMBER.iter_unpack(code[start : start + len(candidate.members) * _MEMBER.size])
        pairs = zip(candidate.members, map(_MemberReport._make, rows), strict=True)
        members = [(member, report) for member, report in pairs if report.kind]
        members.sort(key=lambda pair: pair[1].offset)
        fields = tuple(field for member, report in members for field in _fields(member, report))
        _check_coverage(candidate, [report for _, report in members], size, alignment)
        entry = f"{entry_prefix}{number}"
        name = full_names.get(str(number), candidate.name)
        yield VertexType(candidate.name, size, alignment, entry, fields, workers, name), candidate


def _check_class(candidate: Candidate, kind: int, workers: int) -> None:
    if kind == _ClassKind.HAS_VIRTUALS:
        cause = "has virtual functions, which need a constructor, and a vertex's never runs"
    elif kind == _ClassKind.WITHOUT_COMPUTE and not candidate.is_a_base:
        takes = "no arguments" if workers == 1 else "the worker's number"
        cause = f"has no compute() that takes {takes}"
    else:
        return
    raise TokenError(f"vertex '{candidate.name}' {cause}", candidate.word)


def _fields(member: Member, report: _MemberReport) -> Iterator[Field]:
    """The member's field, and its metadata's. Plain data that only the vertex uses has none."""
    name = str(member.word)
    if report.kind == _MemberKind.UNSUPPORTED:
        raise TokenError(
            f"'{name}' cannot be a member of a vertex: use a number, a Vector of numbers, an "
            "Input, Output or InOut of either, or data that needs no constructor",
            member.word,
        )
    dtype = _DTYPES.get(chr(report.element))
    default = None if dtype is None else _default(member, report, dtype)
    if default is None and not member.starts_at_zero:
        raise TokenError(
            f"the initialiser of '{name}' would be lost, since a vertex's constructor never runs: "
            "make the member static constexpr, or set it in compute() or from the host",
            member.word,
        )
    if dtype is None:
        return
    alignment = max(report.alignment, 1)
    if alignment.bit_count() != 1:
        raise TokenError(f"the alignment of '{name}' must be a power of two", member.word)
    direction, form = _DIRECTIONS[report.direction], _FORMS[report.shape]
    is_text = bool(report.is_text)
    yield Field(name, direction, form, dtype, report.offset, default, is_text, alignment)
    if report.has_metadata:
        offset = report.offset + report.size - struct.calcsize("P")
        yield Field(f"{name}_metadata", "input", "scalar", "uint8", offset)


def _default(member: Member, report: _MemberReport, dtype: str) -> int | float | None:
    """The compiler knows it only if the class can be constructed while compiling."""
    if not member.has_initialiser:
        return None
    if not report.has_value:
        return member.literal if _DIRECTIONS[report.direction] == "state" else None
    if dtype.startswith("float"):
        return report.real_value
    return report.integer_value % 2**64 if dtype == "uint64" else report.integer_value


def _check_coverage(
    candidate: Candidate, reports: list[_MemberReport], size: int, alignment: int
) -> None:
    """Refuse a vertex with a hole larger than padding: a field there would never be connected."""
    starts = [report.offset for report in reports] + [size]
    ends = [0] + [report.offset + report.size for report in reports]
    largest_padding = max(alignment, struct.calcsize("P")) - 1
    if any(start - end > largest_padding for start, end in zip(starts, ends, strict=True)):
        raise TokenError(
            f"vertex '{candidate.name}' has a member that the host cannot name: a reference, one "
            "in an anonymous union, or one that is hidden by another of the same name",
            candidate.word,
        )
