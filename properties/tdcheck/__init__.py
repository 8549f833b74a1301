"""Tells whether temporal-difference code is right and, if not, what it computes."""

from importlib import import_module
from typing import TYPE_CHECKING

from tdcheck.api import check, check_all, check_laws, replay
from tdcheck.errors import CheckFailed, UsageError
from tdcheck.options import candidate
from tdcheck.reporting.files import load_reports
from tdcheck.reporting.report import Report
from tdcheck.testing import parametrize

__all__ = [
    "CheckFailed",
    "Report",
    "UsageError",
    "candidate",
    "check",
    "check_all",
    "check_laws",
    "demos",
    "laws",
    "load_reports",
    "parametrize",
    "replay",
    "strategies",
]

if TYPE_CHECKING:
    from tdcheck import demos, laws, strategies
else:

    def __getattr__(name):
        """These load NumPy and Hypothesis, so they wait until they are used."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")
