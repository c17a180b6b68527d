"""The `.gp` format: a ZIP file with recipes and what was built from them.

    recipe.json     the format's version, and each recipe's sources, options and files
    product.json    the vertices, modules and kernels
    code.so         vertex code linked with its kernels; empty if linking was put off
    data/DIGEST     the content of a source, a unit, or the blocks' native code

Only the recipes are a lasting promise. The product is read just by the toolchain and CPU that made
it; any other builds a new one. The same build gives the same bytes, in whichever folder.
"""

from __future__ import annotations

import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ipupyc.diagnostics import CompileError
from ipupyc.native.jobs import Start
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import digest
from ipupyc.toolchain.description import BuildOptions, Field, Module, VertexType
from ipupyc.toolchain.files import Snapshot, no_such_file
from ipupyc.version import __version__

FORMAT_VERSION = 1

_FORMAT_NAME = "ipupyc codelets"
_ZIP_MARKER = b"PK\x03\x04"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Recipe:
    """The sources that one command named, and the files to build them from."""

    sources: tuple[str, ...]
    options: BuildOptions
    snapshot: Snapshot


@dataclass(frozen=True)
class Product:
    """`blocks` has each unit with the types of its bindings in each C++ instantiation.

    `native` has their native code by its name in the cache, if that was built with them.
    """

    library: bytes
    vertices: dict[str, VertexType]
    modules: dict[str, Module]
    texts: dict[str, str]
    blocks: list[Start]
    warnings: list[str]
    native: dict[str, bytes]


def pack(recipes: Sequence[Recipe], product: Product) -> bytes:
    data: dict[str, bytes] = {}

    def store(content: bytes | str) -> str:
        if isinstance(content, str):
            content = content.encode("utf-8", "surrogateescape")
        name = f"data/{digest(content)}"
        data[name] = content
        return name

    recipe_json = {
        "format": _FORMAT_NAME,
        "version": FORMAT_VERSION,
        "release": __version__,
        "toolchain": fingerprint.of_codelets(),
        "recipes": [_write_recipe(recipe, store) for recipe in recipes],
    }
    product_json = {
        "vertices": [asdict(vertex) for vertex in product.vertices.values()],
        "modules": [
            asdict(module) | {"unit": store(module.unit), "source": store(module.source)}
            for module in product.modules.values()
        ],
        "texts": {path: store(text) for path, text in product.texts.items()},
        "blocks": [[store(block.unit), block.signatures] for block in product.blocks],
        "native": {name: store(code) for name, code in product.native.items()},
        "warnings": product.warnings,
    }
    members = {
        "recipe.json": json.dumps(recipe_json, indent=1).encode(),
        "product.json": json.dumps(product_json, indent=1).encode(),
        "code.so": product.library,
    }
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in (members | data).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _write_recipe(recipe: Recipe, store: Callable[[bytes], str]) -> dict[str, object]:
    snapshot = recipe.snapshot
    return {
        "working_folder": snapshot.anonymous_folder(recipe.options.include_paths),
        "sources": recipe.sources,
        "options": asdict(recipe.options),
        "files": {path: store(content) for path, content in snapshot.found().items()},
        "folders": sorted(path for path, exists in snapshot.folders.items() if exists),
    }


def is_archive(path: str) -> bool:
    """Whether the file is meant to be one, by its name or its first bytes."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(len(_ZIP_MARKER)) == _ZIP_MARKER or path.endswith(".gp")
    return path.endswith(".gp")


def read_archive(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        raise no_such_file(path) from None
    except OSError as error:
        raise CompileError(f"{path}: cannot be read: {error.strerror}") from None


def unpack(content: bytes, path: str) -> tuple[list[Recipe], Product | None]:
    """The recipes, and the product if it can be used here."""
    foreign = CompileError(f"{path}: not a .gp file from ipupyc", hint="build it from its source")
    damaged = CompileError(f"{path}: this .gp file is cut short or damaged", hint="build it again")
    if not content.startswith(_ZIP_MARKER):
        raise foreign
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if "recipe.json" not in archive.namelist():
                raise foreign
            # Reading a member checks its CRC, so all are checked before any is used.
            members = {name: archive.read(name) for name in archive.namelist()}
        recipe = json.loads(members["recipe.json"])
        if not isinstance(recipe, dict) or recipe.get("format") != _FORMAT_NAME:
            raise foreign
        if recipe["version"] > FORMAT_VERSION:
            message = f"{path}: this .gp file is in the later format of ipupyc {recipe['release']}"
            raise CompileError(message, hint="upgrade ipupyc, or build it from its source")
        is_usable = recipe["toolchain"] == fingerprint.of_codelets()
        recipes = [_read_recipe(each, members) for each in recipe["recipes"]]
        return recipes, _read_product(members) if is_usable else None
    except (*_DAMAGE, KeyError, TypeError, AttributeError):
        raise damaged from None


def _read_recipe(recipe: dict[str, Any], members: dict[str, bytes]) -> Recipe:
    snapshot = Snapshot(recipe["working_folder"], sealed=True)
    snapshot.files = {path: members[name] for path, name in recipe["files"].items()}
    snapshot.folders = dict.fromkeys(recipe["folders"], True)
    saved = recipe["options"]
    options = BuildOptions(
        tuple(saved["include_paths"]),
        tuple(saved["defines"]),
        saved["optimisation"],
        tuple(saved["compiler_flags"]),
        saved.get("checked", False),
        saved.get("as_ipu", False),
        saved.get("fast_math", False),
    )
    return Recipe(tuple(recipe["sources"]), options, snapshot)


def _read_product(members: dict[str, bytes]) -> Product:
    def text(name: str) -> str:
        return members[name].decode("utf-8", "replace")

    product = json.loads(members["product.json"])
    vertices = [
        VertexType(**vertex | {"fields": tuple(Field(**field) for field in vertex["fields"])})
        for vertex in product["vertices"]
    ]
    modules = [
        Module(**module | {"unit": members[module["unit"]], "source": text(module["source"])})
        for module in product["modules"]
    ]
    return Product(
        members["code.so"],
        {vertex.name: vertex for vertex in vertices},
        {module.name: module for module in modules},
        {path: text(name) for path, name in product["texts"].items()},
        [Start(members[unit], tuple(signatures)) for unit, signatures in product["blocks"]],
        product["warnings"],
        {name: members[code] for name, code in product["native"].items()},
    )
