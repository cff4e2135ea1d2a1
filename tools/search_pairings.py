#!/usr/bin/env python3
"""Prints the matrices of kernels/sampling/pairings.h.

Each is found a column at a time, to minimise the expected error of a scrambled digital net (Dick and Pillichshammer
2010, chapter 13) together with the points that a path has drawn before it.
"""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

BITS = 12
STEPS = 7
DECAY = 2.5  # a Walsh coefficient's variance falls by 2^-DECAY with each bit of detail
FILTER_WEIGHT = 0.2  # the place within a pixel matters less than a bounce
STEP_WEIGHT = 0.75  # each bounce matters this much less than the one before
TRIES = 30


def axis_kernel(reversed_digits: Integers) -> Floats:
    zeros = np.log2(np.where(reversed_digits == 0, 1 << 30, reversed_digits & -reversed_digits))
    ratio = 2 ** (1 - DECAY)
    return np.asarray(1 + 0.5 * ratio * ((1 - ratio**zeros) / (1 - ratio) - ratio**zeros))


def pair_kernel() -> Floats:
    """Of each point of Sobol's first two dimensions, less its mean."""
    first = second = np.arange(1 << BITS)
    for shift, mask in ((1, 0x5555), (2, 0x3333), (4, 0x0F0F), (8, 0x00FF)):
        second = second ^ (second >> shift & mask)
    return axis_kernel(first) * axis_kernel(second) - 1


KERNEL = pair_kernel()


def search(earlier: Floats, random: np.random.Generator) -> tuple[float, Integers]:
    """Returns a figure of merit, and the index that each sample takes."""
    indices = np.zeros(1, dtype=np.int64)
    merit = 0.0
    for bit in range(BITS):
        size = 1 << bit
        columns = size + random.permutation(size)[:128]
        errors = earlier[:size] @ KERNEL[indices] + KERNEL[columns[:, None] ^ indices] @ earlier[size : 2 * size]
        best = np.argmin(errors * random.uniform(1, 1.15, len(errors)))
        indices = np.concatenate([indices, indices ^ columns[best]])
        merit += np.log(errors[best])
    return merit, indices


def main() -> None:
    random = np.random.default_rng(1)

    def choose(earlier: Floats, name: str) -> Floats:
        _, indices = min((search(earlier, random) for _ in range(TRIES)), key=lambda found: found[0])
        print("    {" + ", ".join(str(indices[1 << bit]) for bit in range(BITS)) + "},  // " + name)
        return KERNEL[indices]

    path = 1 + FILTER_WEIGHT * KERNEL
    for step in range(STEPS):
        scatter = choose(path, f"scatter {step}")
        # No later step depends on a light sample. It only must not copy the direction that is drawn beside it.
        choose(path * (1 + 0.1 * scatter), f"light {step}")
        path = path * (1 + STEP_WEIGHT**step * scatter)


if __name__ == "__main__":
    main()
