"""Finds and runs modules: those built into the VM first, then whatever the embedder supplies."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NoReturn, cast

from ipupyc.lower.subset import Embedded, Ptr, Struct, cold, later, local, stack, table

from .blocks import reveal
from .embedding import run_unit
from .image.natives import BuiltinModule, function
from .image.types import type_of
from .interpreter.caches import flush_caches
from .modules.builtins import ORIGINAL_BUILTINS, builtins
from .objects.builtin import Deferred
from .objects.code import Unit
from .objects.dict import Dict, new_dict
from .objects.exception_details import naming_error
from .objects.list import list_of, new_list
from .objects.module import Module, new_module
from .objects.singletons import NONE
from .objects.str import Str, text
from .objects.tuple import Tuple
from .objects.type import Type
from .protocols.attributes import find_attribute, get_attribute, set_attribute
from .protocols.calling import call_library, invoke
from .protocols.items import find_item, set_item
from .protocols.truth import is_true
from .tile import FoundModule, nested, tile
from .values import Value, is_exactly, small_int


class Definition(Struct):
    name: Str | None
    members: Dict
    initialise: Callable[[Dict], None] | None


def _definitions(_: object) -> list[dict[str, object]]:
    listed = BuiltinModule.ALL.values()
    return [*({"name": m.name, "members": m.image, "initialise": m.initialise} for m in listed), {}]


_DEFINITIONS: Ptr[Definition] = table(Embedded[Definition], later(_definitions), "built-in modules")


def builtin_members() -> Iterator[tuple[Str, Dict]]:
    """Each built-in module's name, and what it starts with."""
    index = 0
    while (name := _DEFINITIONS[index].name) is not None:
        yield name, _DEFINITIONS[index].members
        index += 1


def loaded_modules() -> Dict:
    if tile.modules is None:
        tile.modules = new_dict()
    return tile.modules


def import_module(name: Str) -> Value:
    """The module with a full dotted name."""
    known = loaded_modules().get_name(name)
    if known is NONE:
        _fail(
            type_of(ModuleNotFoundError),
            name,
            text(f"import of {name} halted; None in sys.modules"),
        )
    if known is not None:
        return known
    with nested(b"while importing a module"):
        dot = _last_dot(name, name.length)
        if dot < 0:
            return _load(name)
        parent = import_module(name.slice(0, dot))
        if loaded_modules().find_name(name) is not None:
            return import_module(name)
        if find_attribute(parent, text("__path__")) is None:
            message = f"No module named {name!r}; {name.slice(0, dot)!r} is not a package"
            _fail(type_of(ModuleNotFoundError), name, text(message))
        module = _load(name)
    set_attribute(parent, name.slice(dot + 1, name.length), module)
    return module


def _last_dot(name: Str, before: int) -> int:
    for index in range(before - 1, -1, -1):
        if name.at(index) == ord("."):
            return index
    return -1


@cold
def _fail(type: Type, name: Value, message: Str) -> NoReturn:
    raise naming_error(type, message, name)


def _load(name: Str) -> Value:
    definition = _DEFINITIONS
    while (own_name := definition[0].name) is not None:
        if own_name.equals(name):
            return _load_builtin(own_name, definition[0])
        definition += 1
    if _may_be_a_file(name):
        loaded = call_library(text("_ipupyc.files.importing"), text("load"), name)
        if loaded is not NONE:
            return loaded
    found = local(FoundModule)
    tile.services.find_module(name, found)
    if found.unit is None and found.reason is not None:
        _fail(type_of(ImportError), name, found.reason)
    if found.unit is None and not found.is_package:
        _fail(type_of(ModuleNotFoundError), name, text(f"No module named {name!r}"))
    module = begin_module(name, found.unit, found.is_package)
    try:
        if found.unit is not None:
            run_unit(found.unit, module.attributes)
    except BaseException:
        loaded_modules().remove(name)
        raise
    replacement = loaded_modules().get_name(name)
    return module if replacement is None else replacement


def _may_be_a_file(name: Str) -> bool:
    """The library's private modules never are, nor are the compiler's."""
    if not tile.has_files or tile.class_count < 0 or name.equals(text("__future__")):
        return False
    return not name.slice(0, min(name.length, 7)).equals(text("_ipupyc"))


def _load_builtin(name: Str, definition: Definition) -> Module:
    module = new_module(definition.members.copy(), Module.TYPE)
    if definition.initialise is not None:
        definition.initialise(module.attributes)
    loaded_modules().set(name, module)
    return module


@builtins.initialiser
def _adopt_builtins(namespace: Dict) -> None:
    tile.builtins = namespace
    flush_caches()


def begin_module(name: Str, unit: Unit | None, is_package: bool) -> Module:
    """A module that is about to run. A package with no unit is only a namespace."""
    namespace = new_dict(6 + (0 if unit is None else unit.codes[0].site_count))
    namespace.set(text("__name__"), name)
    namespace.set(text("__doc__"), NONE)
    package = name if is_package else name.slice(0, max(_last_dot(name, name.length), 0))
    namespace.set(text("__package__"), NONE if name.equals(text("__main__")) else package)
    namespace.set(text("__spec__"), NONE)
    if unit is not None:
        namespace.set(text("__file__"), unit.path)
    if is_package:
        namespace.set(text("__path__"), new_list())
    module = new_module(namespace, Module.TYPE)
    loaded_modules().set(name, module)
    return module


def _absolute_name(name: Str, globals: Value, level: int) -> Str:
    if not isinstance(globals, Dict):
        raise TypeError("globals must be a dict")
    package = globals.get_name(text("__package__"))
    if not isinstance(package, Str) or package.length == 0:
        raise ImportError("attempted relative import with no known parent package")
    end = package.length
    for _ in range(level - 1):
        end = _last_dot(package, end)
        if end < 0:
            raise ImportError("attempted relative import beyond top-level package")
    return text(f"{package.slice(0, end)}.{name}") if name.length else package.slice(0, end)


@function(builtins, "__import__")
def import_(
    name: Str, globals: Value = NONE, locals: Value = NONE, fromlist: Value = NONE, level: int = 0
) -> Value:
    if level < 0:
        raise ValueError("level must be >= 0")
    if level == 0 and name.length == 0:
        raise ValueError("Empty module name")
    full_name = _absolute_name(name, globals, level) if level else name
    module = import_module(full_name)
    if is_true(fromlist):
        if find_attribute(module, text("__path__")) is not None:
            _import_submodules(module, full_name, fromlist, may_expand=True)
        return module
    end = full_name.length - name.length
    while end < full_name.length and full_name.at(end) != ord("."):
        end += 1
    return module if end == full_name.length else import_module(full_name.slice(0, end))


def chosen_builtins(globals: Dict) -> Value | None:
    """The `__builtins__` of some globals, unless they are the tile's usual ones."""
    chosen = globals.get_name(text("__builtins__"))
    if isinstance(chosen, Module):
        chosen = chosen.attributes
    return None if chosen is cast("Value | None", tile.builtins) else chosen


def import_statement(name: Str, globals: Dict, from_list: Value, level: int) -> Value:
    """What `import` does, through any `__import__` that the program has put in its builtins."""
    custom = None if tile.builtins is None else tile.builtins.get_name(text("__import__"))
    if (chosen := chosen_builtins(globals)) is not None:
        if (custom := find_item(chosen, text("__import__"))) is None:
            raise ImportError("__import__ not found")
    if custom is None or custom is ORIGINAL_BUILTINS.get_name(text("__import__")):
        module = loaded_modules().get_name(name)
        if level == 0 and module is not None and _has_all(module, from_list):
            return module
        return import_(name, globals, NONE, from_list, level)
    reveal(globals)
    arguments = stack(Value, 5)
    arguments[0], arguments[1], arguments[2] = name, globals, NONE
    arguments[3], arguments[4] = from_list, small_int(level)
    return invoke(custom, None, arguments, 5, None)


def _has_all(module: Value, from_list: Value) -> bool:
    """Whether a `from` import has nothing left to load."""
    if not is_exactly(module, Module) or from_list is NONE:
        return False
    for name in cast(Tuple, from_list):
        if cast(Module, module).attributes.find_name(cast(Str, name)) is None:
            return False
    return True


def _import_submodules(package: Value, package_name: Str, names: Value, may_expand: bool) -> None:
    for name in names:
        if not isinstance(name, Str):
            raise TypeError(f"Item in ``from list'' must be str, not {name.type.name}")
        if name.equals(text("*")):
            if may_expand and (listed := find_attribute(package, text("__all__"))) is not None:
                _import_submodules(package, package_name, listed, may_expand=False)
        elif find_attribute(package, name) is None:
            full_name = text(f"{package_name}.{name}")
            try:
                import_module(full_name)
            except ModuleNotFoundError as error:
                missing = find_attribute(cast(Value, error), text("name"))
                if not (isinstance(missing, Str) and missing.equals(full_name)):
                    raise


def import_member(module: Value, name: Str) -> Value:
    if is_exactly(module, Module) and name.at(0) != ord("_"):  # The type has only special names.
        found = cast(Module, module).attributes.get_name(name)
        if found is not None and not isinstance(found, Deferred):
            return found
    if (found := find_attribute(module, name)) is not None:
        return found
    module_name = get_attribute(module, text("__name__"))
    # In a cycle of imports, a submodule is loaded before its package has it as an attribute.
    if (found := loaded_modules().get_name(text(f"{module_name}.{name}"))) is not None:
        return found
    path = find_attribute(module, text("__file__"))
    place = text("unknown location") if path is None else path
    _fail(
        type_of(ImportError),
        module_name,
        text(f"cannot import name {name!r} from {module_name!r} ({place})"),
    )


def import_all_names(module: Value, namespace: Value) -> None:
    listed = find_attribute(module, text("__all__"))
    for name in list_of(get_attribute(module, text("__dict__")) if listed is None else listed):
        if not isinstance(name, Str):
            raise TypeError(f"a name to import must be str, not {name.type.name}")
        if listed is not None or name.length == 0 or name.at(0) != ord("_"):
            set_item(namespace, name, get_attribute(module, name))
