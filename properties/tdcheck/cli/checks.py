"""`tdcheck check` and `tdcheck replay`."""

import os
import re
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, get_args

from tdcheck.cli.session import Session
from tdcheck.errors import UsageError, require_known
from tdcheck.isolation.jobs import Located, check_in, names_in, unchecked
from tdcheck.options import AlgorithmId
from tdcheck.reporting import files
from tdcheck.reporting.report import Report
from tdcheck.reporting.text import describe

Task = Callable[[], Report]
WORD = re.compile(rb"\w+")


def run_check(arguments: Namespace) -> int:
    require_known("algorithm", filter(None, [arguments.algorithm]), get_args(AlgorithmId))
    if arguments.plot:
        from tdcheck.cli.demos import picture_format

        picture_format(arguments.plot)
    with Session(arguments, "cases") as session:
        tasks = (task for target in arguments.targets for task in _checks(target, session))
        reports = _announced(tasks, session)
        status = session.finish(reports)
    if arguments.save:
        files.save_counterexamples(reports, arguments.save)
    if arguments.plot:
        from tdcheck.cli.demos import plot_failures

        plot_failures(reports, arguments.plot)
    return status


def run_replay(arguments: Namespace) -> int:
    saved = files.load_counterexamples(arguments.file)
    with Session(arguments, "cases") as session:
        jobs = [(_origin(each, arguments), each) for each in saved]
        tasks = (
            partial(check_in, session.workers, job, session.settings, each) for job, each in jobs
        )
        return session.finish(_announced(tasks, session))


def _announced(tasks: Iterable[Task], session: Session) -> list[Report]:
    reports = []
    for report in session.in_order(tasks):
        session.say(describe(report, session.colour) + "\n")
        reports.append(report)
    return reports


def _split(target: str) -> tuple[str, str | None]:
    source, _, name = target.rpartition(":")
    named = (
        source
        and all(part.isidentifier() for part in name.split("."))
        and not Path(target).exists()
    )
    return (source, name) if named else (target, None)


def _checks(target: str, session: Session) -> Iterator[Task]:
    """A target that yields no candidate yields an error, so that it cannot pass."""
    arguments, settings = session.arguments, session.settings
    source, name = _split(target)
    found = False
    for each in [source] if name or not Path(source).is_dir() else _files_in(Path(source)):
        try:
            names = (
                [name]
                if name
                else names_in(session.workers, each, bool(arguments.algorithm), settings)
            )
        except UsageError as error:
            found = True
            yield partial(unchecked, each, error, settings)
            continue
        for function in names:
            found = True
            job = Located(each, function, arguments.algorithm, dict(arguments.rename))
            yield partial(check_in, session.workers, job, settings)
    if not found:
        advice = "Decorate a function with @tdcheck.candidate, or pass FILE:NAME --as ALGORITHM."
        yield partial(unchecked, target, f"no candidate was found. {advice}", settings)


def _files_in(folder: Path) -> Iterator[str]:
    """Only files that mention candidates are imported: others might start training."""
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            foreign = path.name.startswith(".") or (path / "pyvenv.cfg").exists()
            yield from () if foreign or path.is_symlink() else _files_in(path)
        elif path.suffix == ".py" and {b"tdcheck", b"candidate"} <= set(
            WORD.findall(path.read_bytes())
        ):
            yield str(path)


def _origin(saved: Mapping[str, Any], arguments: Namespace) -> Located:
    source, name = _split(arguments.target) if arguments.target else (saved.get("source"), None)
    name = name or saved.get("name")
    if not isinstance(source, str) or not isinstance(name, str) or not source:
        raise UsageError(
            f"{arguments.file} does not say where the code is. Add FILE:NAME after it."
        )
    if not arguments.target:
        # The project may lie elsewhere on this machine: look from here, then around the file.
        places = [Path(), *arguments.file.resolve().parents]
        nearby = [*(place / source for place in places), arguments.file.parent / Path(source).name]
        source = next((os.path.relpath(path) for path in nearby if path.is_file()), source)
    return Located(source, name, saved.get("as"), saved.get("rename") or {})
