"""The theory's laws, each a function of generated problems, held against the reference.

`LAWS` and `run_law` load when first used, so that `central` can be imported without them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tdcheck.laws.law import Effort, Law, LawResult, Violation

if TYPE_CHECKING:
    from tdcheck.laws.catalogue import LAWS, UNAVAILABLE, run_law
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("tdcheck.laws.catalogue"), name)


__all__ = ["LAWS", "UNAVAILABLE", "Effort", "Law", "LawResult", "Violation", "run_law"]
