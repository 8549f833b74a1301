"""What the checking commands share: workers, progress, output, and the exit status."""

import os
import sys
from argparse import Namespace
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeVar

from tdcheck.isolation.workers import Workers
from tdcheck.options import Settings
from tdcheck.reporting import files
from tdcheck.reporting.report import LawReport, Report

R = TypeVar("R")
STANDARD_OUTPUT = Path("-")


class Session(ExitStack):
    def __init__(self, arguments: Namespace, unit: str) -> None:
        super().__init__()
        self.arguments, self.unit = arguments, unit
        self.settings = Settings(arguments.seed, arguments.effort, arguments.timeout)
        self.stream = text_stream(arguments.json, arguments.junit)
        self.colour = self.stream.isatty() and not os.environ.get("NO_COLOR")
        self.bar: Any = None

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from tqdm import tqdm

            self.bar = self.enter_context(tqdm(unit=f" {self.unit}", delay=1, leave=False))
        # Entered in this order so that workers are killed before their threads are waited for.
        self.threads = self.enter_context(ThreadPoolExecutor(self.arguments.jobs))
        self.workers = self.enter_context(Workers(self.arguments.jobs, self.advance))
        return self

    def advance(self) -> None:
        if self.bar is not None:
            self.bar.update()

    def in_order(self, tasks: Iterable[Callable[[], R]]) -> Iterator[R]:
        """Run the tasks, `--jobs` at a time, and give each result once those before it are in."""
        if self.arguments.jobs == 1:
            yield from (task() for task in tasks)
            return
        pending: deque[Future[R]] = deque()
        for task in tasks:
            pending.append(self.threads.submit(task))
            while pending and (pending[0].done() or len(pending) > 8 * self.arguments.jobs):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def say(self, text: str) -> None:
        if self.bar is not None:
            self.bar.clear()
        try:
            print(text, file=self.stream, flush=True)
        except BrokenPipeError:  # as under `| head`: the files and the status are still wanted
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())

    def finish(self, reports: Sequence[Report] = (), laws: Sequence[LawReport] = ()) -> int:
        """Print the tally, write the files, and give the exit status."""
        arguments = self.arguments
        if arguments.json:
            emit(arguments.json, files.document(self.settings.seed, candidates=reports, laws=laws))
        if arguments.junit:
            from tdcheck.reporting.junit import junit

            emit(arguments.junit, junit(reports, laws).decode())
        tally = Counter([*(each.verdict for each in reports), *(each.status for each in laws)])
        rest = {"could not be checked": tally["error"], "not tested": tally["skip"]}
        more = "".join(f", {count} {what}" for what, count in rest.items() if count)
        self.say(f"{tally['pass']} passed, {tally['fail']} failed{more}")
        return 2 if tally["error"] or not tally["pass"] + tally["fail"] else int(tally["fail"] > 0)


def text_stream(*outputs: Path | None) -> Any:
    """Text for people gives way to data on standard output."""
    return sys.stderr if STANDARD_OUTPUT in outputs else sys.stdout


def emit(path: Path, text: str) -> None:
    if path == STANDARD_OUTPUT:
        print(text, end="", flush=True)
    else:
        files.write_whole(path, text)
