"""Reads a field's values from the command line or a file, and saves results to files."""

from __future__ import annotations

import io
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ipupyc.graph.elements import convert
from ipupyc.host.numerals import NumeralError, NumeralReader
from ipupyc.host.tables import read_table
from ipupyc.host.text_files import MAX_TEXT_BYTES, DataError, decode_text, read_at_most
from ipupyc.toolchain.files import write_atomically

_SEPARATOR_FOR = {".csv": ",", ".tsv": "\t", ".txt": " "}
SAVED_SUFFIXES = (".npy", ".bin", *_SEPARATOR_FOR)

_NPY_MAGIC = b"\x93NUMPY"


def read_numbers(value: str, dtype: np.dtype[Any], field: str) -> NDArray[Any]:
    """The numbers of a list such as `1,2,3`, or of a file, or of one column as `FILE:COLUMN`."""
    path, column = _as_file(value)
    if path is None:
        return _read_list(value, dtype, field)
    if column is None and path.lower().endswith((".npy", ".bin")):
        return _read_binary(path, dtype, field)
    return read_table(_read_text_file(path), path, dtype, column, field=field)


def read_characters(value: str, dtype: np.dtype[Any], field: str) -> bytes:
    """A text file as UTF-8 with `\\n` line ends, or else the value itself."""
    path, column = _as_file(value)
    if path is None:
        return os.fsencode(value)
    if column is not None:
        raise DataError(f"field '{field}' holds text, and takes a whole file, not a column")
    if path.lower().endswith((".npy", ".bin")):
        return _read_binary(path, dtype, field).tobytes()
    return re.sub(r"\r\n?", "\n", _read_text_file(path)).encode()


def check_destination(path: str) -> None:
    """Refuse a file that could not be saved, before a run's work is spent on it."""
    if Path(path).suffix.lower() not in SAVED_SUFFIXES:
        raise DataError(f"{path}: cannot tell the format; end it in {', '.join(SAVED_SUFFIXES)}")
    folder = Path(path).resolve().parent
    if not folder.is_dir():
        raise DataError(f"{path}: there is no folder '{Path(path).parent}'")
    if Path(path).is_dir() or not os.access(folder, os.W_OK):
        raise DataError(f"{path}: a file cannot be written there")


def save(values: NDArray[Any] | bytes, path: str) -> None:
    """Write a result in the format that the suffix names. An old file stays whole until then."""
    suffix = Path(path).suffix.lower()
    if suffix == ".npy":
        content = io.BytesIO()
        np.save(content, np.frombuffer(values, np.uint8) if isinstance(values, bytes) else values)
        data = content.getvalue()
    elif isinstance(values, bytes):
        data = values
    elif suffix == ".bin":
        data = values.tobytes()
    else:
        rows = values.reshape(len(values), -1) if values.size else values
        data = "".join(_SEPARATOR_FOR[suffix].join(map(str, row)) + "\n" for row in rows).encode()

    try:
        write_atomically(Path(path).resolve(), data)
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None


def _as_file(value: str) -> tuple[str | None, str | None]:
    """The path and the column that a value names, if it names a file."""
    forced = value.startswith("@")
    value = os.path.expanduser(value.removeprefix("@"))
    stem, _, column = value.partition(":") if value.count(":") == 1 else value.rpartition(":")
    if column and not os.path.exists(value) and (forced or _has_data_suffix(stem)):
        return stem, column
    is_file = re.search(r"[./]", value) and os.path.exists(value) and not os.path.isdir(value)
    if forced or is_file or _has_data_suffix(value):
        return value, None
    return None, None


def _has_data_suffix(path: str) -> bool:
    return path.lower().endswith((*SAVED_SUFFIXES, ".dat"))


def _read_list(value: str, dtype: np.dtype[Any], field: str) -> NDArray[Any]:
    if span := re.fullmatch(r"(-?\d{1,18}):(-?\d{1,18})", value):
        numbers = range(int(span[1]), int(span[2]))
        if len(numbers) > MAX_TEXT_BYTES:
            raise DataError(f"field '{field}': a range has at most {MAX_TEXT_BYTES:,} numbers")
        return convert(np.arange(numbers.start, numbers.stop), dtype, f"field '{field}'")
    inside = value.strip().removeprefix("[").removesuffix("]").strip().removesuffix(",")
    read, values = NumeralReader(dtype), []
    for item in re.split(r"\s*,\s*|\s+", inside) if inside else []:
        try:
            values.append(read(item))
        except NumeralError as error:
            hint = f"; to read the file, write @{value}" if os.path.isfile(value) else ""
            raise DataError(f"field '{field}': {item[:40]!r} {error}{hint}") from None
    return np.array(values, dtype)


def _read_binary(path: str, dtype: np.dtype[Any], field: str) -> NDArray[Any]:
    try:
        with open(path, "rb") as file:
            if path.lower().endswith(".bin"):
                if (size := os.fstat(file.fileno()).st_size) % dtype.itemsize:
                    raise DataError(f"{path}: {size:,} bytes are not a whole number of {dtype}")
                return convert(np.fromfile(file, dtype), dtype, f"{path}: field '{field}'")
            if file.read(len(_NPY_MAGIC)) != _NPY_MAGIC:
                raise DataError(f"{path}: this is not a NumPy .npy file")
        # Mapping checks the header against the file's length before anything is allocated.
        values = np.load(path, mmap_mode="r", allow_pickle=False)
    except OSError as error:
        raise DataError(f"{path}: {error.strerror or error}") from None
    except (ValueError, EOFError, SyntaxError) as error:
        raise DataError(f"{path}: this .npy file is damaged or holds objects ({error})") from None
    return np.array(convert(values, dtype, f"{path}: field '{field}'"), ndmin=1)


def _read_text_file(path: str) -> str:
    data = read_at_most(path, MAX_TEXT_BYTES, "text is limited to 256 MiB; use .npy for more")
    return decode_text(data, path, "save it as UTF-8 text, CSV or .npy")
