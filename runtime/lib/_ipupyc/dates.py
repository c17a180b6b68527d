"""The calendar half of `time`. A tile's local time is UTC, and its locale is C."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

tzname = "UTC", "UTC"

_FIELDS = "year mon mday hour min sec wday yday isdst".split()
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_MONTHS = """
    January February March April May June July August September October November December
""".split()
_DAY_SECONDS = 86400
_EPOCH_WEEKDAY = 3
_RANGES = (
    (1, "month", 12),
    (2, "day of month", 31),
    (3, "hour", 23),
    (4, "minute", 59),
    (5, "seconds", 61),
    (7, "day of year", 366),
)
_SHORTHANDS = {
    "c": "%a %b %e %H:%M:%S %Y",
    "D": "%m/%d/%y",
    "F": "%Y-%m-%d",
    "h": "%b",
    "r": "%I:%M:%S %p",
    "R": "%H:%M",
    "T": "%H:%M:%S",
    "x": "%m/%d/%y",
    "X": "%H:%M:%S",
}


class struct_time(tuple):  # type: ignore[type-arg]
    __module__ = "time"

    def __new__(cls, sequence: Any, dict: Any = None) -> Any:
        items = tuple(sequence)
        if not 9 <= len(items) <= 11:
            raise TypeError(f"time.struct_time() takes a 9-sequence ({len(items)}-sequence given)")
        self: Any = super().__new__(cls, items[:9])
        unlisted = [(dict or {}).get(name) for name in ("tm_zone", "tm_gmtoff")]
        self.tm_zone, self.tm_gmtoff = list(items[9:]) + unlisted[len(items) - 9 :]
        return self

    def __reduce__(self) -> Any:
        return type(self), (tuple(self), {"tm_zone": self.tm_zone, "tm_gmtoff": self.tm_gmtoff})

    def __getattr__(self, name: str) -> Any:
        if name[:3] == "tm_" and name[3:] in _FIELDS:
            return self[_FIELDS.index(name[3:])]
        raise AttributeError(f"'time.struct_time' object has no attribute '{name}'")

    def __repr__(self) -> str:
        shown = [f"tm_{name}={value!r}" for name, value in zip(_FIELDS, self, strict=True)]
        return f"time.struct_time({', '.join(shown)})"


def _first_day(year: int, month: int = 1) -> int:
    """Days from 1970 to the start of a month. Years are counted from March, after any leap day."""
    year, month = divmod(year * 12 + month - 3, 12)
    return year * 365 + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 - 719468


def _split(seconds: float | None, zone: str) -> Any:
    if seconds is None:
        import time

        seconds = time.time()
    if not isinstance(seconds, float):
        seconds = range(seconds).stop
    days, rest = divmod(seconds.__floor__(), _DAY_SECONDS)
    year = 1971 + days * 400 // 146097
    if abs(year) >= 2**31:
        raise OverflowError("timestamp out of range for platform time_t")
    while _first_day(year) > days:
        year -= 1
    month = max(each for each in range(1, 13) if _first_day(year, each) <= days)
    date = year, month, days - _first_day(year, month) + 1
    position = (days + _EPOCH_WEEKDAY) % 7, days - _first_day(year) + 1
    return struct_time((*date, rest // 3600, rest // 60 % 60, rest % 60, *position, 0, zone, 0))


def gmtime(seconds: float | None = None, /) -> Any:
    return _split(seconds, "GMT")


def localtime(seconds: float | None = None, /) -> Any:
    return _split(seconds, "UTC")


def _numbers(moment: Any) -> list[int]:
    if not isinstance(moment, tuple) or len(moment) != 9:
        raise TypeError("Tuple or struct_time argument required")
    return [range(number).stop for number in moment]


def mktime(moment: Any, /) -> float:
    year, month, day, hour, minute, second = _numbers(moment)[:6]
    days = _first_day(year, month) + day - 1
    return float(days * _DAY_SECONDS + hour * 3600 + minute * 60 + second)


def _directives(moment: Any) -> dict[str, Any]:
    """What each letter stands for: text, or a number with its width and padding."""
    numbers = _numbers(moment)
    for index, name, largest in _RANGES:
        if not 0 <= numbers[index] <= largest:
            raise ValueError(f"{name} out of range")
    year, month, day, hour, minute, second, weekday, year_day, is_summer = numbers
    month, day, year_day, weekday = month or 1, day or 1, year_day or 1, weekday % 7
    thursday = _first_day(year) + year_day + 2 - weekday  # It decides which year a week is in.
    week_year = year + (thursday >= _first_day(year + 1)) - (thursday < _first_day(year))
    two_digits = {
        "d": day,
        "g": week_year % 100,
        "H": hour,
        "I": (hour - 1) % 12 + 1,
        "m": month,
        "M": minute,
        "S": second,
        "U": (year_day + 6 - (weekday + 1) % 7) // 7,
        "V": (thursday - _first_day(week_year)) // 7 + 1,
        "W": (year_day + 6 - weekday) // 7,
        "y": year % 100,
    }
    return {letter: (number, "02") for letter, number in two_digits.items()} | {
        "a": _WEEKDAYS[weekday][:3],
        "A": _WEEKDAYS[weekday],
        "b": _MONTHS[month - 1][:3],
        "B": _MONTHS[month - 1],
        "C": year // 100,
        "e": (day, "2"),
        "G": week_year,
        "j": (year_day, "03"),
        "k": (hour, "2"),
        "l": (two_digits["I"], "2"),
        "n": "\n",
        "p": "AM" if hour < 12 else "PM",
        "P": "am" if hour < 12 else "pm",
        "s": int(mktime(moment)),
        "t": "\t",
        "u": weekday + 1,
        "w": (weekday + 1) % 7,
        "Y": year,
        "z": "" if is_summer < 0 else "+0000",
        "Z": getattr(moment, "tm_zone", None) or ("" if is_summer < 0 else "UTC"),
        "%": "%",
    }


def strftime(format: str, moment: Any = None, /) -> str:
    if not isinstance(format, str):
        raise TypeError(f"strftime() argument 1 must be str, not {type(format).__name__}")
    moment = localtime() if moment is None else moment
    directives, characters, pieces = _directives(moment), iter(format), []
    for character in characters:
        if character != "%":
            pieces.append(character)
            continue
        letter = next(characters, "%")
        if is_unpadded := letter == "-":
            letter = next(characters, "")
        if letter in _SHORTHANDS:
            pieces.append(strftime(_SHORTHANDS[letter], moment))
        elif letter not in directives:
            raise ValueError(f"a tile's strftime() has no directive '%{letter}'")
        elif isinstance(value := directives[letter], tuple):
            pieces.append(f"{value[0]:{'' if is_unpadded else value[1]}}")
        else:
            pieces.append(str(value))
    return "".join(pieces)


def asctime(moment: Any = None, /) -> str:
    return strftime("%c", moment)


def ctime(seconds: float | None = None, /) -> str:
    return asctime(localtime(seconds))


def strptime(string: str, format: str = "%a %b %d %H:%M:%S %Y", /) -> Any:
    # An import statement would link the host's `calendar` and `locale` into every program.
    return __import__("_strptime")._strptime_time(string, format)
