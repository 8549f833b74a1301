"""Sampled learning: the loops that drive a rule, in NumPy or compiled."""

from tdref.simulation.car import MountainCarRun, mountain_car, mountain_car_step
from tdref.simulation.episodes import sample_episodes
from tdref.simulation.results import DivergenceWarning, Run
from tdref.simulation.runs import simulate
from tdref.simulation.schedules import Decay

__all__ = [
    "Decay",
    "DivergenceWarning",
    "MountainCarRun",
    "Run",
    "mountain_car",
    "mountain_car_step",
    "sample_episodes",
    "simulate",
]
