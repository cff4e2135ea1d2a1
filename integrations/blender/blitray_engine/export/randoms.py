"""The random numbers that Cycles gives to objects and curves."""

from typing import Any


def jenkins(key: Any) -> Any:
    """Lookup3 of a key and a zero. It takes a number, or an array of int64."""
    start = 0xDEADBEEF + 21
    state = [(start + key) % 2**32, start, start]
    for i, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
        other = state[(i + 1) % 3]
        state[(i + 2) % 3] = ((state[(i + 2) % 3] ^ other) - (other << bits | other >> 32 - bits)) % 2**32
    return state[2]


def random_of(name: str) -> int:
    key = 0
    for byte in name.encode():
        key = key * 37 + (byte ^ 128) - 128
    return int(jenkins(key))
