"""The demonstrations by name. Importing this loads neither NumPy nor Matplotlib."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from tdcheck.errors import require_extra

if TYPE_CHECKING:
    from tdcheck.demos.result import Result


@dataclass(frozen=True)
class Demo:
    name: str
    module: str
    summary: str

    @property
    def function_name(self) -> str:
        return "lambda_" if self.name == "lambda" else self.name.replace("-", "_")

    def load(self) -> Callable[..., Result]:
        require_extra("a demonstration", "matplotlib", "plot")
        module = import_module(f"tdcheck.demos.gallery.{self.module}")
        function: Callable[..., Result] = getattr(module, self.function_name)
        return function


DEMOS = {
    name: Demo(name, module, summary)
    for name, module, summary in [
        ("fixed-point", "fixed_point", "TD settles at its fixed point, not at the least error"),
        ("error-bound", "error_bound", "generated problems under the textbook and sharp bounds"),
        (
            "semi-vs-true",
            "semi_vs_true",
            "the semi-gradient circulates; the true one ends elsewhere",
        ),
        (
            "random-walk",
            "random_walk",
            "Monte Carlo and TD on 1000 states, each at its exact limit",
        ),
        ("n-step", "sweeps", "error against the step size, for each n"),
        ("lambda", "sweeps", "error against the step size, for each trace decay"),
        ("boyan", "boyan", "LSTD gets more from each episode than TD"),
        ("baird", "baird", "off-policy TD diverges; TDC, GTD2 and expected emphatic TD do not"),
        ("spiral", "spiral", "nonlinear TD diverges on-policy"),
        ("kolter", "kolter", "the off-policy fixed point's error has no bound"),
        ("mountain-car", "mountain_car", "semi-gradient Sarsa's cost-to-go and learning curves"),
        ("dqn", "dqn", "what the target network changes, where the true values are known"),
    ]
}
