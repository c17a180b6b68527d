"""The `_random` module: the Mersenne Twister MT19937, on which the library's `random` stands."""

from __future__ import annotations

from typing import Annotated

from ipupyc.lower.subset import Inline, Ptr, i64, local, u32, u64

from ..image.natives import BuiltinModule, constructor, function, method
from ..image.types import builtin_type
from ..memory.heap import new_as
from ..objects.builtin import Keywords, Rest
from ..objects.int import DIGIT_BITS, index_of, is_int, make_unsigned
from ..objects.numbers.arithmetic import int_compare, int_sign
from ..objects.numbers.big import Room, bit_length_of, digits_of, low_bits, new_big, settle, spread
from ..objects.numbers.digits import Digits
from ..objects.numbers.int_methods import AnInt
from ..objects.tuple import Tuple, new_tuple
from ..objects.type import Type
from ..protocols.hashing import hash_of
from ..tile import tile
from ..values import Object, Value, small_int

_WORDS, _WORD_BITS, _PARTNER_DISTANCE = 624, 32, 397

random = BuiltinModule("_random")


@builtin_type("_random.Random", subclassable=True)
class Twister(Object):
    """A source of pseudo-random bits."""

    position: int
    words: Annotated[Ptr[u32], Inline(_WORDS)]

    def next_word(self) -> u32:
        if self.position >= _WORDS:
            self._twist()
        word = self.words[self.position]
        self.position += 1
        word ^= word >> 11
        word ^= word << 7 & 0x9D2C_5680
        word ^= word << 15 & 0xEFC6_0000
        return word ^ word >> 18

    def _twist(self) -> None:
        words, self.position = self.words, 0
        for index in range(_WORDS):
            joined = words[index] & 0x8000_0000 | words[_wrapped(index + 1)] & 0x7FFF_FFFF
            partner = words[_wrapped(index + _PARTNER_DISTANCE)]
            words[index] = partner ^ joined >> 1 ^ -(joined & 1) & 0x9908_B0DF

    def absorb(self, key: Digits) -> None:
        """The generator's standard seeding from an array."""
        words, self.position = self.words, _WORDS
        words[0] = 19650218
        for index in range(1, _WORDS):
            words[index] = _folded(words[index - 1]) * 1812433253 + u32(index)
        key_length = int(max((key.bit_length() + _WORD_BITS - 1) // _WORD_BITS, 1))
        keyed_steps = max(_WORDS, key_length)
        for step in range(keyed_steps + _WORDS - 1):
            index, at = step % (_WORDS - 1) + 1, step % key_length
            previous = _folded(words[index - 1])
            if step < keyed_steps:
                keyed = u32(key.bits_from(i64(at) * _WORD_BITS)) + u32(at)
                words[index] = (words[index] ^ previous * 1664525) + keyed
            else:
                words[index] = (words[index] ^ previous * 1566083941) - u32(index)
            words[0] = words[_WORDS - 1]
        words[0] = 0x8000_0000


def _wrapped(index: int) -> int:
    return index - _WORDS if index >= _WORDS else index


def _folded(word: u32) -> u32:
    return word ^ word >> 30


random.add(Random=Twister)


@function(random)
def tile_number() -> int:
    return tile.id


@constructor(Twister)
def twister_new(type: Type, arguments: Rest, keywords: Keywords, /) -> Twister:
    return new_as(Twister, type)


@method(Twister, "seed", "__init__")
def seed(self: Twister, source: Value | None = None, /) -> None:
    number = small_int(tile.id) if source is None else source
    if not is_int(number):
        number = make_unsigned(u64(hash_of(number)))
    self.absorb(digits_of(spread(number, local(Room))))


@method(Twister, "random")
def next_fraction(self: Twister, /) -> float:
    upper = i64(self.next_word() >> 5)
    return (upper << 26 | self.next_word() >> 6) * 2.0**-53


@method(Twister)
def getrandbits(self: Twister, count: int, /) -> Value:
    if count < 0:
        raise ValueError("number of bits must be non-negative")
    if count <= _WORD_BITS:
        return small_int(self.next_word() >> _WORD_BITS - count if count else 0)
    made = new_big((count - 1) // DIGIT_BITS + 1, False)
    for start in range(0, count, _WORD_BITS):
        word = self.next_word() >> max(start + _WORD_BITS - count, 0)
        made.digits[start // DIGIT_BITS] |= u64(word) << start % DIGIT_BITS
    return settle(made)


@method(Twister, "_randbelow")
def below(self: Twister, limit: AnInt, /) -> Value:
    if int_sign(limit) <= 0:
        raise ValueError("the limit must be positive")
    bits = int(bit_length_of(limit))
    while int_compare(drawn := getrandbits(self, bits), limit) >= 0:
        pass
    return drawn


@method(Twister)
def getstate(self: Twister, /) -> Tuple:
    state = new_tuple(_WORDS + 1)
    for index in range(_WORDS):
        state.items[index] = small_int(self.words[index])
    state.items[_WORDS] = small_int(self.position)
    return state


@method(Twister)
def setstate(self: Twister, state: Value, /) -> None:
    if not isinstance(state, Tuple):
        raise TypeError("state vector must be a tuple")
    if state.length != _WORDS + 1:
        raise ValueError("state vector is the wrong size")
    for word in state:
        if not is_int(word):
            raise TypeError("an integer is required")
        if int_sign(word) < 0:
            raise OverflowError("can't convert negative value to unsigned int")
    position = index_of(state.items[_WORDS])
    if position > _WORDS:
        raise ValueError("invalid state")
    for index in range(_WORDS):
        self.words[index] = u32(low_bits(state.items[index]))
    self.position = position
