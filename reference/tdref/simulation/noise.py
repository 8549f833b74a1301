"""Random numbers that are a function of a counter, so that every loop draws the same ones."""

import numpy as np
from numpy.typing import NDArray

from tdref.arguments import count

STRIDE = np.uint64(0x9E3779B97F4A7C15)


def counters(seed: int, runs: int) -> NDArray[np.uint64]:
    """Where each run's counter starts. More runs leave the earlier ones as they were."""
    sequence = np.random.SeedSequence(count("seed", seed, least=0))
    return sequence.generate_state(runs, np.uint64).astype(np.uint64)


def scramble(z: np.uint64) -> np.uint64:
    """64 random bits from a counter that grows by STRIDE: SplitMix64, Steele et al. (2014)."""
    z = (z ^ (z >> _30)) * _FIRST
    z = (z ^ (z >> _27)) * _SECOND
    return z ^ (z >> _31)


def uniform(bits: np.uint64) -> float:
    """A number from 0 up to 1."""
    return float(bits >> _11) * 2.0**-53


_11, _27, _30, _31 = (np.uint64(shift) for shift in (11, 27, 30, 31))
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
