"""Demonstrations: the theory happening, with the exact answer beside the sampled one.

Each is a function of keyword parameters that returns a `Result`. They need the extra `plot`.
"""

from typing import TYPE_CHECKING

from tdcheck.demos.catalogue import DEMOS, Demo

__all__ = [
    "DEMOS", "Demo", "baird", "boyan", "dqn", "error_bound", "fixed_point", "kolter", "lambda_",
    "mountain_car", "n_step", "random_walk", "semi_vs_true", "spiral",
]  # fmt: skip

if TYPE_CHECKING:
    from tdcheck.demos.gallery.baird import baird
    from tdcheck.demos.gallery.boyan import boyan
    from tdcheck.demos.gallery.dqn import dqn
    from tdcheck.demos.gallery.error_bound import error_bound
    from tdcheck.demos.gallery.fixed_point import fixed_point
    from tdcheck.demos.gallery.kolter import kolter
    from tdcheck.demos.gallery.mountain_car import mountain_car
    from tdcheck.demos.gallery.random_walk import random_walk
    from tdcheck.demos.gallery.semi_vs_true import semi_vs_true
    from tdcheck.demos.gallery.spiral import spiral
    from tdcheck.demos.gallery.sweeps import lambda_, n_step
else:

    def __getattr__(name):
        """The functions load Matplotlib, so they wait until they are used."""
        for demo in DEMOS.values():
            if demo.function_name == name:
                return demo.load()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
