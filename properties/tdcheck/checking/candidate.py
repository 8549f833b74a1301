"""Reading a candidate's signature: its shape, its valid inputs, and what stays untested."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tdcheck.cases.case import HYPERPARAMETERS
from tdcheck.cases.domain import Domain
from tdcheck.errors import UsageError, require_extra, require_known, unknown
from tdcheck.models.catalogue import ALGORITHMS, Algorithm
from tdcheck.options import Options, options_of
from tdcheck.shapes import SHAPES
from tdcheck.shapes.shape import Shape

Parameters = Mapping[str, inspect.Parameter]  # by tdcheck's name for each
# Common names that spelling alone would not lead to the right one.
SYNONYMS = {
    "done": "terminated", "dones": "terminated", "terminal": "terminated",
    "lr": "alpha", "step_size": "alpha", "learning_rate": "alpha", "discount": "gamma",
    "lambda_": "lam", "lmbda": "lam", "gae_lambda": "lam", "theta": "w", "weights": "w",
    "r": "reward", "phi": "x", "phi_next": "x_next", "next_x": "x_next", "eps": "epsilon",
}  # fmt: skip


@dataclass(frozen=True)
class Candidate:
    function: Callable[..., Any]
    options: Options
    algorithm: Algorithm
    shape: Shape
    asked: Parameters
    positional: Parameters
    domain: Domain

    @classmethod
    def of(cls, function: Callable[..., Any]) -> Self:
        options = options_of(function)
        if options is None:
            raise UsageError(
                f'{name_of(function)} is not a candidate. Decorate it: @tdcheck.candidate("td0").'
            )
        algorithm = ALGORITHMS[options.algorithm]
        parameters = _parameters(function, options.rename)
        shape = _shape(parameters, algorithm)
        asked = {name: p for name, p in parameters.items() if name in shape.inputs}
        _require_usable(parameters, shape, algorithm, options)
        positional = {n: p for n, p in parameters.items() if p.kind is p.POSITIONAL_ONLY}
        domain = _domain(parameters, shape, algorithm, options)
        return cls(function, options, algorithm, shape, asked, positional, domain)

    def call(self, inputs: Mapping[str, Any]) -> Any:
        leading = [inputs[n] if n in self.asked else p.default for n, p in self.positional.items()]
        named = {p.name: inputs[n] for n, p in self.asked.items() if n not in self.positional}
        return self.function(*leading, **named)

    def untested(self, float32: bool) -> dict[str, str]:
        """What its cases leave out, each with the reason."""
        domain, inputs, without = self.domain, self.shape.inputs, self.options.without
        ratio = next((f"no `{n}` parameter" for n in inputs if "rho" in n), "no off_policy=True")

        def why(situation: str, flag: str) -> str:
            if situation in without:
                return "declared with without="
            for name in _parameters(self.function, self.options.rename):
                if SYNONYMS.get(name) == flag:
                    return f'`{name}` keeps its default; pass rename={{"{name}": "{flag}"}}'
            return f"no `{flag}` parameter"

        gaps = (
            ("termination", "-terminates", why("termination", "terminated")),
            ("truncation", "-truncates -monte-carlo", why("truncation", "truncated")),
            ("off-policy", "off-policy -ratio -loop", ratio),
            ("initial-weights", "-weights -targets -least-squares", "no `w` parameter"),
            ("target-network", "batch -target-network", "no `w_target` parameter"),
            ("legal-actions", "batch -legal-mask", "no `next_legal` parameter"),
            ("exploration", "loop actions -explores", "no `epsilon` parameter"),
            ("dense-features", "binary", f"features={domain.features!r}"),
        )
        untested = {name: reason for name, where, reason in gaps if domain.has(where)}
        for name, value in domain.fixed.items():
            if name not in self.algorithm.pins:
                untested[f"other-{name}"] = f"fixed at {value:g}"
        # These features cannot be scaled to make up for a tiny setting.
        for name in ("alpha", "ridge") if float32 and domain.has("binary|nonlinear") else ():
            if 0 < domain.fixed.get(name, 1) <= 0.01:
                untested["small-errors"] = f"float32 rounding hides them at so small a `{name}`"
        if 0 < domain.fixed.get("epsilon", 1) < 0.01:
            untested["exploration-rate"] = "too few random actions to count at so small an ε"
        return untested


def name_of(function: object) -> str:
    inner = getattr(inspect.unwrap(function), "func", function) if callable(function) else function
    return str(getattr(inner, "__name__", type(inner).__name__))


def source_of(function: Callable[..., Any]) -> str:
    """The file that defines it, relative to here so that it holds on another machine."""
    file = getattr(sys.modules.get(getattr(function, "__module__", "")), "__file__", None)
    return Path(os.path.relpath(file)).as_posix() if file else ""


def _parameters(function: Callable[..., Any], rename: Mapping[str, str]) -> Parameters:
    try:
        every = inspect.signature(function).parameters.values()
    except (TypeError, ValueError) as error:
        raise UsageError(f"its signature cannot be read ({error}). Wrap it in a def.") from error
    named = {p.name: p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    require_known("parameter in rename= (its keys are the function's own names)", rename, named)
    inputs = dict.fromkeys(name for shape in SHAPES.values() for name in shape.inputs)
    require_known("input in rename=", rename.values(), inputs)
    parameters = {rename.get(name, name): p for name, p in named.items()}
    if len(parameters) < len(named):
        raise UsageError(f"rename={dict(rename)} gives two parameters the same input.")
    return parameters


def _shape(parameters: Parameters, algorithm: Algorithm) -> Shape:
    allowed = [shape for shape in SHAPES.values() if shape.name in algorithm.shapes.split()]
    selected = [shape for shape in SHAPES.values() if shape.selector in parameters]
    if fitting := [shape for shape in selected if shape in allowed]:
        return fitting[0]
    ways = " or ".join(f"`{shape.selector}` (the {shape.name} shape)" for shape in allowed)
    if selected and all(name in selected[0].inputs for name in parameters):
        raise UsageError(f"{algorithm.id} has no {selected[0].name} shape. Ask for {ways}.")
    meant = {SYNONYMS.get(name, name) for name in parameters}
    nearest = max(reversed(allowed), key=lambda shape: len(meant & set(shape.inputs)))
    _require_known_parameters(parameters, nearest)
    raise UsageError(f"no parameter selects a shape. For {algorithm.id}, ask for {ways}.")


def _require_known_parameters(parameters: Parameters, shape: Shape) -> None:
    unused = [name for name in shape.inputs if name not in parameters]
    guesses = {name: guess for name, guess in SYNONYMS.items() if guess in unused}
    complaints = [
        unknown("parameter", name, unused, guesses.get(name))
        for name, parameter in parameters.items()
        if name not in shape.inputs and parameter.default is parameter.empty
    ]
    if complaints:
        raise UsageError(
            f"{' '.join(complaints)} Rename it, map it with rename= or --rename, or give it a "
            f"default. The {shape.name} shape supplies: {', '.join(shape.inputs)}."
        )


def _require_usable(
    parameters: Parameters, shape: Shape, algorithm: Algorithm, options: Options
) -> None:
    _require_known_parameters(parameters, shape)
    if shape.name == "loop":
        require_extra("the loop shape", "gymnasium", "gym")
    needs = (*shape.needs, *algorithm.needs.split(), *(["w"] if options.value else []))
    for name in needs:
        if name not in parameters and name not in options.fixed:
            built_in = f', or declare fixed={{"{name}": ...}}' if name in HYPERPARAMETERS else ""
            raise UsageError(f"{algorithm.id} cannot do without `{name}`. Ask for it{built_in}.")
    for name, value in algorithm.pins.items():
        if options.fixed.get(name, value) != value:
            raise UsageError(f"{algorithm.id} has {name} = {value:g}. Take it out of fixed=.")

    traits, name = algorithm.traits.split(), shape.name
    has_actions = name == "batch" or (name == "loop" and "control" in traits)
    reweighs = "off-policy" in traits and name != "loop"
    for option, given, applies in (
        ("value=", options.value, "any-value" in traits and not has_actions),
        ("batched=", options.batched, name == "targets"),
        ("features=", options.features != "dense", name != "targets"),
        ("n_inputs=", options.n_inputs, name != "targets"),
        ("n_actions=", options.n_actions, has_actions),
        ("off_policy=", options.off_policy, reweighs or has_actions),
        ("reused-observations", "reused-observations" in options.also, name == "loop"),
        ('without={"termination"}', "termination" in options.without, "monte-carlo" not in traits),
        ("without= for both endings", len(options.without) == 2, name != "loop"),
    ):
        if given and not applies:
            raise UsageError(f"{option} does not apply to {algorithm.id} in the {name} shape.")
    if "least-squares" in traits and (options.n_inputs or 0) > 500:
        raise UsageError(f"n_inputs is {options.n_inputs}; check {algorithm.id} with 500 or fewer.")
    if options.off_policy and (ratio := {"rho", "rhos"} & (set(shape.inputs) - set(parameters))):
        raise UsageError(f"off_policy=True varies the ratio. Ask for `{ratio.pop()}`.")


def _domain(parameters: Parameters, shape: Shape, algorithm: Algorithm, options: Options) -> Domain:
    asked = set(parameters) & set(shape.inputs)
    traits = {shape.name, *algorithm.traits.split(), *options.also}

    def handles(situation: str, flag: str) -> bool:
        return situation not in options.without and (flag in asked or flag not in shape.inputs)

    linear_step = shape.name == "step" and not options.value and options.features != "one_hot"
    has_flag = "terminated" in (SYNONYMS.get(name, name) for name in parameters)
    by_convention = linear_step and not has_flag
    varies_ratio = options.off_policy or bool(asked & {"rho", "rhos"})
    facts = {
        "weights": "w" in asked and "least-squares" not in traits,
        "target-network": "w_target" in asked,
        "legal-mask": "next_legal" in asked,
        "ratio": varies_ratio and "off-policy" in traits and shape.name != "loop",
        "terminates": handles("termination", "x" if by_convention else "terminated"),
        "truncates": handles("truncation", "truncated") and "monte-carlo" not in traits,
        "zero-terminal": by_convention,
        "actions": "control" in traits and shape.name in ("batch", "loop"),
        "explores": "epsilon" in asked or "epsilon" in options.fixed,
        "binary": options.features != "dense",
        "one-hot": options.features == "one_hot",
        "nonlinear": options.value is not None,
        "batched": options.batched,
    }
    assumed = {name: value for name, value in algorithm.assumes.items() if name not in asked}
    fixed = assumed | dict(options.fixed) | dict(algorithm.pins)
    return Domain(
        frozenset(traits | {name for name, holds in facts.items() if holds}),
        options.features,
        {name: int(value) if name == "n" else float(value) for name, value in fixed.items()},
        *(size and int(size) for size in (options.n_inputs, options.n_weights, options.n_actions)),
    )
