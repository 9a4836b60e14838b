"""FarmHash Fingerprint64 (Geoff Pike's `farmhashna` algorithm), for many strings at once.

There is one formula for each class of lengths. All arithmetic is modulo 2^64, and all words are
read little-endian from any byte offset.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernelparity.core.cases import join_strings

Words = NDArray[Any]
# The block round is written once, for a uint64 array or for one Python int.
Word = Any

K0, K1, K2 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F
MASK = 2**64 - 1
_SEED = 81
_BATCH = 2**15  # strings at a time, so that the temporaries stay in the cache
_FEWEST_TO_VECTORISE = 16  # with fewer strings, a round is quicker in Python ints


class _Text(NamedTuple):
    """Strings of one length class. `words[i]` is the 8 bytes from offset i of their buffer."""

    words: Words
    first: NDArray[np.int64]
    length: NDArray[np.int64]

    def head(self, offset: Any) -> Words:
        return np.asarray(self.words[self.first + offset])

    def tail(self, back: int) -> Words:
        return self.words[self.first + self.length - back]

    @property
    def size(self) -> Words:
        return self.length.astype(np.uint64)


def fingerprint64(strings: Sequence[bytes]) -> NDArray[np.uint64]:
    hashes = np.empty(len(strings), np.uint64)
    for at in range(0, len(strings), _BATCH):
        hashes[at : at + _BATCH] = _hash_batch(strings[at : at + _BATCH])
    return hashes


def _hash_batch(strings: Sequence[bytes]) -> Words:
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    firsts = np.cumsum(lengths) - lengths
    buffer = join_strings(strings) + bytes(8)
    words: Words = np.ndarray(len(buffer) - 7, "<u8", buffer, strides=(1,))
    formulas = [_empty, _up_to_3, _up_to_7, _up_to_16, _up_to_32, _up_to_64, _longer]
    classes = np.searchsorted([0, 3, 7, 16, 32, 64], lengths)
    hashes = np.empty(len(strings), np.uint64)
    for index in np.flatnonzero(np.bincount(classes)):
        chosen = classes == index
        hashes[chosen] = formulas[index](_Text(words, firsts[chosen], lengths[chosen]))
    return hashes


def _rotate(word: Word, bits: int) -> Word:
    word = word & MASK
    return word >> bits | word << (64 - bits)


def _shift_mix(word: Word) -> Word:
    return word ^ word >> 47


def _mix(u: Words, v: Words, multiplier: Words) -> Words:
    a = _shift_mix((u ^ v) * multiplier)
    mixed: Words = _shift_mix((v ^ a) * multiplier) * multiplier
    return mixed


def _empty(text: _Text) -> Words:
    return text.size + K2


def _up_to_3(text: _Text) -> Words:
    first, middle, last = (text.head(at) & 0xFF for at in (0, text.length >> 1, text.length - 1))
    y, z = first + (middle << 8), text.size + (last << 2)
    mixed: Words = _shift_mix(y * K2 ^ z * K0) * K2
    return mixed


def _up_to_7(text: _Text) -> Words:
    first, last = text.head(0) & 0xFFFFFFFF, text.tail(4) & 0xFFFFFFFF
    return _mix(text.size + (first << 3), last, K2 + text.size * 2)


def _up_to_16(text: _Text) -> Words:
    multiplier = K2 + text.size * 2
    a, b = text.head(0) + K2, text.tail(8)
    return _mix(_rotate(b, 37) * multiplier + a, (_rotate(a, 25) + b) * multiplier, multiplier)


def _fold(a: Words, b: Words, c: Words, d: Words, key: Word, multiplier: Words) -> list[Words]:
    y = _rotate(a + b, 43) + _rotate(c, 30) + d
    return [y, _mix(y, a + _rotate(b + key, 18) + c, multiplier)]


def _up_to_32(text: _Text) -> Words:
    multiplier = K2 + text.size * 2
    ends = text.head(0) * K1, text.head(8), text.tail(8) * multiplier, text.tail(16) * K2
    return _fold(*ends, K2, multiplier)[1]


def _up_to_64(text: _Text) -> Words:
    multiplier = K2 + text.size * 2
    a = text.head(0) * K2
    y, z = _fold(a, text.head(8), text.tail(8) * multiplier, text.tail(16) * K2, K2, multiplier)
    g, h = (y + text.tail(32)) * multiplier, (z + text.tail(24)) * multiplier
    return _fold(text.head(16) * multiplier, text.head(24), g, h, a, multiplier)[1]


def _longer(text: _Text) -> Words:
    """One round for each whole 64-byte block before the last byte, then one on the last 64."""
    order = np.argsort(-text.length)  # longest first: the unfinished strings are then a prefix
    text = _Text(text.words, text.first[order], text.length[order])
    state = _absorb_blocks(text)
    x, y, z, v0, v1, w0, w1 = state
    multiplier = K1 + ((z & 0xFF) << 1)
    w0 = w0 + ((text.size - 1) & 63)
    v0 = v0 + w0
    last_block = [text.tail(back) for back in range(64, 0, -8)]
    x, y, z, v0, v1, w0, w1 = _round([x, y, z, v0, v1, w0 + v0, w1], last_block, multiplier, 9)
    low = _mix(v0, w0, multiplier) + _shift_mix(y) * K0 + z
    return _mix(low, _mix(v1, w1, multiplier) + x, multiplier)[np.argsort(order)]


def _absorb_blocks(text: _Text) -> Words:
    blocks = (text.length - 1) // 64
    state = np.zeros((7, len(blocks)), np.uint64)
    y = (_SEED * K1 + 113) & MASK
    state[0] = text.head(0) + (_SEED * K2 & MASK)
    state[1] = y
    state[2] = _shift_mix((y * K2 + 113) & MASK) * K2 & MASK
    done = 0
    while (unfinished := np.count_nonzero(blocks > done)) >= _FEWEST_TO_VECTORISE:
        block = text.words[text.first[:unfinished] + 64 * done + np.arange(0, 64, 8)[:, None]]
        state[:, :unfinished] = _round(list(state[:, :unfinished]), list(block), K1, 1)
        done += 1
    for index in range(unfinished):
        rest = text.words[text.first[index] :][64 * done : 64 * blocks[index] : 8]
        one_state = state[:, index].tolist()
        for one_block in rest.reshape(-1, 8).tolist():
            one_state = _round(one_state, one_block, K1, 1)
        state[:, index] = one_state
    return state


def _round(state: list[Word], block: list[Word], multiplier: Word, weight: int) -> list[Word]:
    x, y, z, v0, v1, w0, w1 = state
    x = _rotate(x + y + v0 + block[1], 37) * multiplier ^ w1 * weight
    y = _rotate(y + v1 + block[6], 42) * multiplier + v0 * weight + block[5]
    z = _rotate(z + w0, 33) * multiplier
    v = _weak_hash(block[:4], v1 * multiplier, x + w0)
    w = _weak_hash(block[4:], z + w1, y + block[2])
    return [z & MASK, y & MASK, x & MASK, *v, *w]


def _weak_hash(words: list[Word], a: Word, b: Word) -> tuple[Word, Word]:
    c = a + words[0]
    a = c + words[1] + words[2]
    b = _rotate(b + c + words[3], 21) + _rotate(a, 44)
    return (a + words[3]) & MASK, (b + c) & MASK
