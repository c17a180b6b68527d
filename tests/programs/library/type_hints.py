from collections import abc
from typing import *

T, P, Ts = TypeVar("T"), ParamSpec("P"), TypeVarTuple("Ts")
UserId = NewType("UserId", int)

for hint in (
    *(Any, List, List[int], Dict[str, List[T]][int], Tuple[int, ...], Tuple[()], Type["Late"]),
    *(Optional[int], Union[int, str, None, int], List[int] | None, int | Set[str], Union[int]),
    *(Callable[[int, T], str], Callable[..., None], Callable[Concatenate[int, P], T]),
    *(Literal[1, "a", True], Final[int], Annotated[List[T], "note"][int], Tuple[*Ts][int, str]),
    *(Iterable[UserId], list[T], dict[str, T][int], abc.Callable[[int], str], NoReturn, IO[str]),
):
    print(hint, get_origin(hint), get_args(hint))
print(List[int] == List[int], Union[int, str] == str | int, len({List[int], List[int]}))
print(isinstance([], Sequence), isinstance(1, Union[int, str]), cast(int, "same"), UserId(5))


class Stack(Generic[T]):
    items: "List"

    def __init__(self, *items: T) -> None:
        self.items = list(items)


class Numbers(Stack[int], List[int]):
    pass


print(Stack[int], Stack[int](1, 2).items, Stack.__parameters__, Numbers.__mro__)


@runtime_checkable
class Closable(Protocol):
    def close(self) -> None: ...


class File:
    def close(self):
        pass


print(isinstance(File(), Closable), issubclass(int, Closable), isinstance(1.5, SupportsInt))


class Employee(NamedTuple):
    name: str
    level: int = 1

    def greet(self):
        return "hello " + self.name


class Movie(TypedDict, total=False):
    title: Required[str]
    year: int


print(Employee("Ann"), Employee("Bo", 2).greet(), NamedTuple("Pair", [("a", int)])(1))
print(Movie(title="x"), sorted(Movie.__required_keys__), sorted(Movie.__optional_keys__))


@overload
def pick(value: int) -> int: ...
def pick(value: "int", other: Optional["Stack"] = None) -> Annotated[None, 1]:
    return value


print(pick(1), get_type_hints(pick), get_type_hints(Stack), get_type_hints(Movie), sep="\n")
for mistake in (
    lambda: List[int, str],
    lambda: Stack[int, str],
    lambda: isinstance([], List[int]),
    lambda: List(),
    Closable,
):
    try:
        mistake()
    except TypeError as error:
        print(error)
