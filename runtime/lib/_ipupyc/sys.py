"""The members of `sys` that few programs use."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _record(name: str, /, **fields: object) -> Any:
    """A tuple whose items also have names."""

    def show(self: object) -> str:
        return f"sys.{name}({', '.join([f'{key}={value!r}' for key, value in fields.items()])})"

    return type(name, (tuple,), {**fields, "__repr__": show, "__slots__": ()})(fields.values())


version_info = _record("version_info", major=3, minor=11, micro=0, releaselevel="final", serial=0)
_interned: dict[str, str] = {}


def __getattr__(name: str) -> Any:
    """Each record is a class, so it is made only if it is wanted."""
    if name == "implementation":
        from types import SimpleNamespace

        return SimpleNamespace(name="ipupyc", cache_tag=None, version=version_info)
    if name == "float_info":
        return _record(
            name,
            max=1.7976931348623157e308,
            max_exp=1024,
            max_10_exp=308,
            min=2.2250738585072014e-308,
            min_exp=-1021,
            min_10_exp=-307,
            dig=15,
            mant_dig=53,
            epsilon=2.0**-52,
            radix=2,
            rounds=1,
        )
    if name == "int_info":
        limits = {"default_max_str_digits": 4300, "str_digits_check_threshold": 640}
        return _record(name, bits_per_digit=32, sizeof_digit=4, **limits)
    if name == "hash_info":
        return _record(name, width=64, modulus=2**61 - 1, inf=314159, nan=0, imag=1000003)
    if name == "flags":
        unset = """
            debug inspect interactive optimize dont_write_bytecode no_user_site no_site
            ignore_environment verbose bytes_warning quiet hash_randomization isolated
            warn_default_encoding
        """
        return _record(name, **dict.fromkeys(unset.split(), 0), dev_mode=False, utf8_mode=1)
    raise AttributeError(name)


def displayhook(value: object, /) -> None:
    import builtins

    if value is not None:
        print(repr(value))
        builtins.__dict__["_"] = value


__displayhook__ = displayhook


def getdefaultencoding() -> str:
    return "utf-8"


def intern(string: str, /) -> str:
    if type(string) is not str:
        raise TypeError(f"intern() argument must be str, not {type(string).__name__}")
    return _interned.setdefault(string, string)


def getfilesystemencoding() -> str:
    return "utf-8"


def getsizeof(object: object, default: int | None = None) -> int:
    try:
        return type(object).__sizeof__(object)
    except TypeError:
        if default is None:
            raise
        return default


def audit(event: str, /, *arguments: object) -> None:
    """Nothing can listen: there is no `addaudithook`."""


def gettrace() -> None:
    """There is no `settrace` or `setprofile`."""


getprofile = gettrace


def excepthook(cls: type, error: BaseException, entry: Any, /) -> None:
    import traceback

    traceback.print_exception(cls, error, entry)


__excepthook__ = excepthook


def consult_excepthook(hook: Any, error: BaseException) -> None:
    """Let a program's own hook report its uncaught exception. It still ends as a failure."""
    if hook is not excepthook and not isinstance(error, SystemExit):
        hook(type(error), error, error.__traceback__)
        raise SystemExit(1)
