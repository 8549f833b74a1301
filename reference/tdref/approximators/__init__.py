"""Value functions, and the features that they are built on."""

from tdref.approximators.linear import LINEAR, Approximator, Linear

__all__ = ["LINEAR", "Approximator", "Linear"]
