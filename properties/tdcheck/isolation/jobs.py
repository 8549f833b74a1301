"""A candidate on its way to a worker, and the report that comes back whatever befalls it."""

import os
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any, Self, cast

from tdcheck.errors import UsageError
from tdcheck.isolation import sources, worker
from tdcheck.isolation.workers import Lost, Workers
from tdcheck.options import MARK, AlgorithmId, Settings, candidate, options_of
from tdcheck.reporting.report import Report

LOADING = 300.0  # seconds to import a user's file, when no timeout is given
LOADING_BEYOND_TIMEOUT = 10.0
MOST_DEATHS = 4


@dataclass(frozen=True)
class Located:
    """A function in a file or module; `algorithm` and `rename` add to its own options."""

    source: str
    name: str
    algorithm: str | None = None
    rename: Mapping[str, str] = field(default_factory=dict)

    def load(self) -> Callable[..., Any]:
        function = sources.find(self.source, self.name)
        options = options_of(function)
        algorithm = cast("AlgorithmId | None", self.algorithm) or (options and options.algorithm)
        if not algorithm:
            raise UsageError(
                f"{self.name} is not a candidate. Pass --as ALGORITHM, or decorate it with "
                "@tdcheck.candidate."
            )
        if options and not self.algorithm and not self.rename:
            return function
        marked = candidate(algorithm, rename=self.rename)(function)
        if options:
            rename = {**options.rename, **self.rename}
            setattr(marked, MARK, replace(options, algorithm=algorithm, rename=rename))
        return marked

    def origin(self) -> dict[str, Any]:
        source = Path(os.path.relpath(self.source)).as_posix()
        return {"source": source, "as": self.algorithm, "rename": dict(self.rename)}


@dataclass(frozen=True)
class Pickled:
    """A function from a running program."""

    name: str
    source: str
    content: bytes
    path: list[str]

    @classmethod
    def of(cls, function: Callable[..., Any], name: str, source: str) -> Self:
        import cloudpickle

        with ExitStack() as stack:
            module = sys.modules.get(getattr(function, "__module__", ""))
            if module and not _on_the_path(module):  # as pytest may load a test file
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                return cls(name, source, cloudpickle.dumps(function), list(sys.path))
            except Exception as error:
                raise UsageError(f"{name} cannot be sent to an executor: {error}") from error

    def load(self) -> Callable[..., Any]:
        sys.path.extend(entry for entry in self.path if entry not in sys.path)
        try:
            return cast("Callable[..., Any]", pickle.loads(self.content))
        except Exception as error:
            raise UsageError(f"the executor's process cannot load it: {error!r}") from error

    def origin(self) -> dict[str, Any]:
        return {"source": self.source}


def _on_the_path(module: ModuleType) -> bool:
    """Whether another process could import it by name."""
    file = getattr(module, "__file__", None)
    places = (Path(entry, *module.__name__.split(".")).resolve() for entry in sys.path)
    return not file or not {
        Path(file).resolve().with_suffix(""),
        Path(file).resolve().parent,
    }.isdisjoint(places)


def names_in(workers: Workers, source: str, undecorated: bool, settings: Settings) -> list[str]:
    try:
        found = workers.call(source, _names, source, undecorated, patience=_loading(settings))
    except Lost as lost:
        raise UsageError(f"while being imported, {source} {lost}.") from None
    if isinstance(found, UsageError):
        raise found
    return found


def check_in(
    workers: Workers,
    job: Located | Pickled,
    settings: Settings,
    stored: Mapping[str, Any] | None = None,
) -> Report:
    """If a case ends the worker, the check is run again with that case recorded as a crash."""
    fatal: dict[int, str] = {}
    while True:
        try:
            arguments = job, settings, fatal, stored
            return workers.call(job.source, _check, *arguments, patience=_loading(settings))
        except Lost as lost:
            if not lost.case:
                return unchecked(job.name, f"outside any case, it {lost}", settings)
            fatal[lost.case] = str(lost)
            if len(fatal) >= MOST_DEATHS:  # it dies at random, so no attempt may get further
                fatal[1] = str(lost)


def check_alone(job: Pickled, settings: Settings) -> Report:
    with Workers() as workers:
        return check_in(workers, job, settings)


def unchecked(name: str, why: object, settings: Settings) -> Report:
    return Report(name, "", "error", seed=settings.seed, error=str(why))


def _loading(settings: Settings) -> float:
    return settings.timeout + LOADING_BEYOND_TIMEOUT if settings.timeout else LOADING


def _names(source: str, undecorated: bool) -> list[str] | UsageError:
    import tdcheck.runner  # noqa: F401 (before a user's folder can shadow what it needs)

    try:
        return sources.candidate_names(source, undecorated)
    except UsageError as error:
        return error


def _check(
    job: Located | Pickled,
    settings: Settings,
    fatal: dict[int, str],
    stored: Mapping[str, Any] | None,
) -> Report:
    from tdcheck.checking.observer import Supervision
    from tdcheck.runner import run

    def announce(number: int, seconds: float) -> None:
        # Between cases the work is tdcheck's own, which minds the time itself.
        worker.announce(number, seconds if number else seconds + LOADING)

    try:
        function = job.load()
    except UsageError as error:
        return unchecked(job.name, error, settings)
    return run(function, job.name, settings, job.origin(), Supervision(announce, fatal), stored)
