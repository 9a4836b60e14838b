"""The sizes at which kernels change course: both sides of powers of two and of block sizes."""

import random

# Sizes that tiles, warps and chunked loops are given when they are not powers of two.
_BLOCKS = (6, 12, 24, 48, 96, 100, 192, 384, 768, 1000, 3072, 10_000)

# Past 65,535 workgroups of 64 and of 256 invocations, and no multiple of either.
PAST_SMALL_GROUPS = 2**22 + 67
PAST_LARGE_GROUPS = 65_535 * 256 + 67
# Past 2^18 elements, as the tensors of common image models are.
FEATURE_MAP = (517, 515)
# Past 2^17 elements, by when a kernel has usually gone to several threads. Both lengths are prime,
# so no number of threads or lanes divides the work evenly.
PAST_ONE_THREAD = (359, 373)
# Past what a float32 can count.
PAST_FLOAT32 = 2**24 + 1027


def around(edges: list[int]) -> list[int]:
    return sorted({edge + step for edge in edges for step in (-1, 0, 1)})


def boundaries(most: int = 2**16) -> list[int]:
    """Each power of two and block size up to `most`, with both its neighbours, and twice `most`."""
    powers = [2**bits for bits in range(most.bit_length())]
    return [*around([edge for edge in (*powers, *_BLOCKS) if edge <= most]), 2 * most]


# A few sizes, each well past a likely threshold, for crossing with every dtype and flag.
MILESTONES = (35, 301, 1_299, 5_003, 20_011, 70_003)

# Tiny cases tell faults apart, since each holds so little that could be to blame.
DRAWN_SIZES = (
    [0] * 10
    + [1] * 50
    + [2] * 30
    + [3, 4] * 12
    + [*range(5, 9)] * 6
    + [*range(9, 33)]
    + boundaries(1024)[:-1]
    + [round(1.25**power) for power in range(16, 39)]
)


def factorise(elements: int, rank: int, form: int) -> tuple[int, ...]:
    """A shape of that rank and that many elements. `form` chooses among them."""
    if rank < 2:
        return (elements,) * rank
    choose = random.Random(form)
    if elements == 0:
        shape = [choose.randrange(4) for _ in range(rank)]
        shape[choose.randrange(rank)] = 0
        return tuple(shape)
    shape = [1] * rank
    factors = []
    for prime in 2, 3, 5, 7, 11, 13, 17:
        while elements % prime == 0:
            factors.append(prime)
            elements //= prime
    axes = choose.sample(range(rank), rank)
    for turn, factor in enumerate([*factors, elements]):
        shape[axes[turn] if turn < rank else choose.randrange(rank)] *= factor
    return tuple(shape)
