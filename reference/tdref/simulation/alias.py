"""Walker's alias method, built for many distributions at once."""

import numpy as np

from tdref.arrays import Indices, Vector

FULL = 2**32


def alias_table(offsets: Indices, probability: Vector) -> tuple[Indices, Indices]:
    """A threshold and an alias for each outcome; distribution i is offsets[i] to offsets[i + 1].

    To draw, pick an outcome of the distribution uniformly. Keep it with chance threshold/2³², and
    otherwise take its alias. Outcomes above the average fill up those below it, in order, and one
    that gives too much is filled by the next. In whole numbers each distribution balances exactly,
    so one sweep serves them all. Hübschle-Schneider & Sanders (2019).
    """
    counts = np.diff(offsets)
    mass = np.rint(probability * np.repeat(counts * FULL, counts)).astype(np.int64)
    largest = np.flatnonzero(mass == np.repeat(np.maximum.reduceat(mass, offsets[:-1]), counts))
    rounding = counts * FULL - np.add.reduceat(mass, offsets[:-1])
    mass[largest[np.searchsorted(largest, offsets[:-1])]] += rounding

    light, heavy = np.flatnonzero(mass < FULL), np.flatnonzero(mass > FULL)
    missing, spare = np.cumsum(FULL - mass[light]), np.cumsum(mass[heavy] - FULL)
    alias = np.arange(len(mass))
    alias[light] = heavy[np.searchsorted(spare, missing - (FULL - mass[light]), side="right")]
    alias[heavy[:-1]] = heavy[1:]
    mass[heavy] = FULL - (missing[np.searchsorted(missing, spare)] - spare)
    return np.minimum(mass, FULL - 1), np.where(mass == FULL, np.arange(len(mass)), alias)
