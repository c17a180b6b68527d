"""The modules that are linked into a specialised image, as units with nothing unused in them."""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping, Sequence

from ipupyc import paths
from ipupyc.bytecode.decoder import decode
from ipupyc.bytecode.format import Unit
from ipupyc.compiler.driver import compile_tree
from ipupyc.compiler.source import Source
from ipupyc.cpython import parse
from ipupyc.toolchain.description import Module

from .shaking import shake

_FROM_THE_LIBRARY = "parallel", "random"  # `fingerprint.of_specialiser` lists them too.
_SYNC = ".sync"  # No variable can have this name.

# With the methods of `Random` as functions, this is all else that the module `random` needs.
_ONE_GENERATOR = """
def random(): return _shared.random()
def getrandbits(k): return _shared.getrandbits(k)
class Random: pass
__all__ = {}
_shared = _random.Random()
seed()
"""


def gather(modules: Sequence[Module], built_in: Mapping[str, Collection[str]]) -> dict[str, Unit]:
    """Given the program and the user's modules, and each built-in module's public names."""
    library = {each.stem: each for each in paths.LIBRARY.glob("[!_]*")}
    available = {
        name: (str(library[name]), library[name].read_text()) for name in _FROM_THE_LIBRARY
    }
    for each in modules:
        library.pop(each.name, None)
        available.pop(each.name, None)
        if not each.is_package and each.name not in built_in:
            available[each.name] = each.path, each.source

    sources: dict[str, Source] = {}
    trees: dict[str, ast.Module] = {}
    waiting = ["__main__"]
    for name in waiting:
        if name in available and name not in trees:
            path, text = available[name]
            sources[name] = Source(text, path)
            trees[name] = _Syncing().visit(sources[name].parse())
            if name == "random" and name in library:
                _do_without_the_class(trees[name])
            waiting += _imported_by(trees[name])

    provided = dict.fromkeys(library.keys() - trees.keys(), ()) | {"__future__": ["annotations"]}
    shake(trees, {**provided, **built_in})
    return {name: decode(compile_tree(tree, sources[name])) for name, tree in trees.items()}


class _Syncing(ast.NodeTransformer):
    """In a whole program, the statement `longyield` is `tile.sync()`."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        if not (isinstance(node.value, ast.Name) and node.value.id == "longyield"):
            return node
        statements: list[ast.stmt] = [
            ast.ImportFrom("tile", [ast.alias("sync", _SYNC)], 0),
            ast.Expr(ast.Call(ast.Name(_SYNC, ast.Load()), [], [])),
        ]
        return [ast.fix_missing_locations(ast.copy_location(each, node)) for each in statements]


def _imported_by(tree: ast.Module) -> list[str]:
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return names


def _do_without_the_class(tree: ast.Module) -> None:
    """The functions of `random` are methods of one hidden `Random`, whose state can be global."""
    (generator,) = [each for each in tree.body if isinstance(each, ast.ClassDef)]
    methods = [each for each in generator.body if isinstance(each, ast.FunctionDef)]
    names = {method.name for method in methods} | {"gauss_next"}

    class Freeing(ast.NodeTransformer):
        def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
            owner = ast.unparse(node.value)
            if owner == "self" and node.attr in names:
                return ast.copy_location(ast.Name(node.attr, node.ctx), node)
            if owner in ("self", "super()"):
                node.value = ast.copy_location(ast.Name("_shared", ast.Load()), node)
            return self.generic_visit(node)

    for method in methods:
        del (method.args.posonlyargs or method.args.args)[0]
        Freeing().visit(method).body.insert(
            0, ast.copy_location(ast.Global(["gauss_next"]), method)
        )
    public = [each.name for each in methods if each.name[0] != "_"]
    ending = parse(_ONE_GENERATOR.format([*public, "random", "getrandbits", "Random"]))
    ast.increment_lineno(ending, generator.lineno - 2)
    tree.body[tree.body.index(generator) :] = [*methods, *ending.body]
