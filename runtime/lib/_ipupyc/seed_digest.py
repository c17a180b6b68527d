"""SHA-512, as FIPS 180-4 defines it. `random` needs it to turn text into a seed."""

from __future__ import annotations

_MASK = 2**64 - 1


def _root_fraction(number: int, degree: int) -> int:
    """The first 64 bits after the point of a square or cube root."""
    target, root = number << 64 * degree, 1 << 68
    while (better := ((degree - 1) * root + target // root ** (degree - 1)) // degree) < root:
        root = better
    return root & _MASK


_PRIMES = [n for n in range(2, 410) if all(n % d for d in range(2, min(n, 21)))]
_ROUND_CONSTANTS = [_root_fraction(prime, 3) for prime in _PRIMES]


def _rotations(word: int, *distances: int) -> int:
    doubled, mixed = word << 64 | word, 0
    for distance in distances:
        mixed ^= doubled >> distance
    return mixed & _MASK


def _compress(state: list[int], block: bytes) -> list[int]:
    words = [int.from_bytes(block[at : at + 8]) for at in range(0, 128, 8)]
    while len(words) < 80:
        early, late = words[-15], words[-2]
        mixed = (_rotations(early, 1, 8) ^ early >> 7) + (_rotations(late, 19, 61) ^ late >> 6)
        words.append(words[-16] + words[-7] + mixed & _MASK)
    a, b, c, d, e, f, g, h = state
    for constant, word in zip(_ROUND_CONSTANTS, words, strict=True):
        first = h + _rotations(e, 14, 18, 41) + (e & f ^ ~e & g) + constant + word
        second = _rotations(a, 28, 34, 39) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = first + second & _MASK, a, b, c, d + first & _MASK, e, f, g
    return [old + new & _MASK for old, new in zip(state, (a, b, c, d, e, f, g, h), strict=True)]


def digest(message: bytes) -> bytes:
    state = [_root_fraction(prime, 2) for prime in _PRIMES[:8]]
    message += b"\x80" + bytes(-(len(message) + 17) % 128) + (8 * len(message)).to_bytes(16)
    for start in range(0, len(message), 128):
        state = _compress(state, message[start : start + 128])
    return b"".join([word.to_bytes(8) for word in state])
