"""Demonstrations: the theory happening, with the exact answer beside the sampled one."""

from tdcheck.demos.catalogue import DEMOS, Demo

__all__ = ["DEMOS", "Demo"]
