"""A second FarmHash Fingerprint64, apart from the reference, with parameters to plant faults in.

The arithmetic is written once, for both Python integers (one string) and uint64 arrays (many
strings that take the same path), which is why every result is masked to 64 bits.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.corpus.calls import Array, Hash

Word = Any  # a Python integer or a uint64 array
Fetch = Callable[[Word, int], Word]  # (offset, width in bytes) -> little-endian word

MASK = 2**64 - 1
K0 = 0xC3A5C85C97CB3127
K1 = 0xB492B66FBE98F273
K2 = 0x9AE16A3B2F90404F
SEED = 81
# With fewer strings than this, NumPy's cost per operation outweighs Python's cost per string.
VECTOR_FROM = 24
_UNPACK = {1: struct.Struct("<B"), 4: struct.Struct("<I"), 8: struct.Struct("<Q")}


@dataclass(frozen=True)
class FarmHash:
    k1: int = K1
    longest: tuple[int, ...] = (0, 3, 7, 16, 32, 64)  # the last length of each short class
    widen_byte: Callable[[Word], Word] = lambda byte: byte
    rounds: Callable[[Array], Array] = lambda lengths: (lengths - 1) // 64

    def fingerprints(self, call: Hash) -> Array:
        """The unsigned 64-bit hashes, in the input's shape."""
        if call.num_buckets < 1:
            raise ValueError("num_buckets must be at least 1")
        strings = call.strings
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        packed, starts = b"".join([*strings, bytes(8)]), np.cumsum(lengths) - lengths
        # A path is a short class or, after those, a number of block rounds.
        paths = np.searchsorted(self.longest, lengths)
        paths += np.where(paths == len(self.longest), self.rounds(lengths), 0)
        hashes = np.empty(len(strings), np.uint64)
        for path in np.flatnonzero(np.bincount(paths)).tolist():
            members = np.flatnonzero(paths == path)
            if len(members) >= VECTOR_FROM:
                fetch = _fetch_many(packed, starts[members].astype(np.uint64))
                hashes[members] = self._hash(path, fetch, lengths[members].astype(np.uint64))
            else:
                for index in members.tolist():
                    string = strings[index]
                    hashes[index] = self._hash(path, _fetch_one(string), len(string))
        return hashes.reshape(call.input.shape)

    def buckets(self, call: Hash) -> Array:
        return np.asarray(self.fingerprints(call) % call.num_buckets, np.int64)

    def _hash(self, path: int, fetch: Fetch, n: Word) -> Word:
        mul = (K2 + 2 * n) & MASK
        match path:
            case 0:
                return K2
            case 1:
                first, middle, last = (self.widen_byte(fetch(at, 1)) for at in (0, n // 2, n - 1))
                y, z = (first + (middle << 8)) & 0xFFFFFFFF, (n + (last << 2)) & 0xFFFFFFFF
                return _shift_mix(y * K2 ^ z * K0) * K2 & MASK
            case 2:
                return _fold(n + (fetch(0, 4) << 3), fetch(n - 4, 4), mul)
            case 3:
                a, b = fetch(0, 8) + K2, fetch(n - 8, 8)
                return _fold(_rotate(b, 37) * mul + a, (_rotate(a, 25) + b) * mul, mul)
            case 4:
                return _fold(*_stir_ends(fetch(0, 8) * self.k1, fetch, n, mul), mul)
            case 5:
                a = fetch(0, 8) * K2
                y, other = _stir_ends(a, fetch, n, mul)
                z, e, f = _fold(y, other, mul), fetch(16, 8) * mul, fetch(24, 8)
                g, h = (y + fetch(n - 32, 8)) * mul, (z + fetch(n - 24, 8)) * mul
                left = _rotate(e + f, 43) + _rotate(g, 30) + h
                return _fold(left, e + _rotate(f + a, 18) + g, mul)
        return self._hash_blocks(path - len(self.longest), fetch, n)

    def _hash_blocks(self, rounds: int, fetch: Fetch, n: Word) -> Word:
        zero = n * 0  # an array, if the other words are
        y = (zero + (SEED * self.k1 + 113 & MASK)) & MASK
        x, z = (SEED * K2 & MASK) + fetch(0, 8), _shift_mix(y * K2 + 113) * K2 & MASK
        v, w, mul, boost = (zero, zero), (zero, zero), self.k1, 1
        for block in range(rounds + 1):
            at = 64 * block
            if block == rounds:
                at, mul, boost = n - 64, self.k1 + ((z & 0xFF) << 1), 9
                w0 = w[0] + ((n - 1) & 63)
                v, w = (v[0] + w0, v[1]), (2 * w0 + v[0], w[1])
            words = [fetch(at + offset, 8) for offset in range(0, 64, 8)]
            x = (_rotate(x + y + v[0] + words[1], 37) * mul ^ w[1] * boost) & MASK
            y = (_rotate(y + v[1] + words[6], 42) * mul + v[0] * boost + words[5]) & MASK
            z = _rotate(z + w[0], 33) * mul & MASK
            v, w = _weak(words[:4], v[1] * mul, x + w[0]), _weak(words[4:], z + w[1], y + words[2])
            x, z = z, x
        left = _fold(v[0], w[0], mul) + _shift_mix(y) * K0 + z
        return _fold(left, _fold(v[1], w[1], mul) + x, mul)


def _fetch_one(string: bytes) -> Fetch:
    return lambda at, width: _UNPACK[width].unpack_from(string, at)[0]


def _fetch_many(packed: bytes, starts: Array) -> Fetch:
    word_at_each_byte = np.ndarray(len(packed) - 7, "<u8", packed, strides=(1,))
    return lambda at, width: word_at_each_byte[starts + at] & (2 ** (8 * width) - 1)


def _rotate(word: Word, bits: int) -> Word:
    word = word & MASK
    return (word >> bits | word << (64 - bits)) & MASK


def _shift_mix(word: Word) -> Word:
    word = word & MASK
    return word ^ word >> 47


def _fold(u: Word, v: Word, mul: Word) -> Word:
    return _shift_mix((v ^ _shift_mix((u ^ v) * mul)) * mul) * mul & MASK


def _stir_ends(a: Word, fetch: Fetch, n: Word, mul: Word) -> tuple[Word, Word]:
    b, c, d = fetch(8, 8), fetch(n - 8, 8) * mul, fetch(n - 16, 8) * K2
    return _rotate(a + b, 43) + _rotate(c, 30) + d, a + _rotate(b + K2, 18) + c


def _weak(words: list[Word], a: Word, b: Word) -> tuple[Word, Word]:
    first = a + words[0]
    total = first + words[1] + words[2]
    mixed = _rotate(b + first + words[3], 21) + _rotate(total, 44)
    return (total + words[3]) & MASK, (mixed + first) & MASK
