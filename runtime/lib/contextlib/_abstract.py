"""The abstract bases of context managers. Any class with the two methods counts as a subclass."""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _has_methods(candidate: type, *names: str) -> Any:
    return all(getattr(candidate, name, None) is not None for name in names) or NotImplemented


def _alias(cls: type, parameters: Any) -> Any:
    alias_type: Any = type(list[int])
    return alias_type(cls, parameters)


class AbstractContextManager(ABC):
    __class_getitem__ = _alias

    def __enter__(self) -> Any:
        return self

    @abstractmethod
    def __exit__(self, exc_type: Any, exc_value: Any, traceback: Any) -> Any:
        return None

    @classmethod
    def __subclasshook__(cls, candidate: type) -> Any:
        if cls is not AbstractContextManager:
            return NotImplemented
        return _has_methods(candidate, "__enter__", "__exit__")


class AbstractAsyncContextManager(ABC):
    __class_getitem__ = _alias

    async def __aenter__(self) -> Any:
        return self

    @abstractmethod
    async def __aexit__(self, exc_type: Any, exc_value: Any, traceback: Any) -> Any:
        return None

    @classmethod
    def __subclasshook__(cls, candidate: type) -> Any:
        if cls is not AbstractAsyncContextManager:
            return NotImplemented
        return _has_methods(candidate, "__aenter__", "__aexit__")
