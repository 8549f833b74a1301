"""The parent's side: worker processes that are reused, watched, and never left behind."""

import contextlib
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Any, Self, TypeVar, cast

from tdcheck.isolation.worker import kill_with_children

R = TypeVar("R")
GRACE = 2.0  # seconds that a worker gets to interrupt itself, or to exit
# On arrays this small, starting a pool of threads costs more than it saves.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
START = (
    "import sys; sys.path[:] = sys.argv[1:]; from tdcheck.isolation import worker; worker.serve()"
)


class Lost(Exception):
    """The worker died or had to be killed. `case` is the one that it was running, or 0."""

    def __init__(self, how: str, case: int = 0) -> None:
        super().__init__(how)
        self.case = case


class _Worker:
    def __init__(self, key: str, on_case: Callable[[], object]) -> None:
        self.key, self._on_case = key, on_case
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            env=ONE_THREAD | dict(os.environ),
        )
        self._requests = cast("IO[bytes]", self._process.stdin)
        self._output = cast("IO[bytes]", self._process.stdout)
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._case, self._deadline = 0, math.inf
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def call(self, function: Callable[..., R], arguments: tuple[Any, ...], patience: float) -> R:
        self._case, self._deadline = 0, time.monotonic() + patience
        with contextlib.suppress(OSError):
            self._requests.write(pickle.dumps(pickle.dumps((function, arguments))))
            self._requests.flush()
        while True:
            with contextlib.suppress(queue.Empty):
                kind, content = self._replies.get(timeout=0.05)
                if kind == "done":
                    return cast("R", content)
                if kind == "failed":
                    raise Lost(f"met an error in tdcheck itself:\n{content}")
            if (status := self._process.poll()) is not None:
                self.close()
                raise Lost(_ending(status), self._case)
            if time.monotonic() > self._deadline + GRACE:
                raise Lost("hangs: it did not return in time", self._case)

    def close(self, gently: bool = False) -> None:
        if gently:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                self._requests.close()
                self._listener.join(GRACE)  # it ends when the worker's output closes
        with contextlib.suppress(OSError):
            kill_with_children(self._process.pid)
        self._process.wait()
        self._listener.join(GRACE)
        with contextlib.suppress(OSError):
            self._requests.close()

    def _listen(self) -> None:
        with self._output, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                kind, content = pickle.load(self._output)
                if kind != "case":
                    self._replies.put((kind, content))
                    continue
                self._case, self._deadline = content[0], time.monotonic() + content[1]
                if self._case:
                    self._on_case()


def _ending(status: int) -> str:
    if status < 0:
        return f"crashes the interpreter ({signal.strsignal(-status)})"
    return f"exits with status {status}"


class Workers:
    """Calls with the same key share workers, so that a user's file is imported once in each."""

    def __init__(self, size: int = 1, on_case: Callable[[], object] = lambda: None) -> None:
        self._size, self._on_case = size, on_case
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._lock, self._open = threading.Lock(), True

    def call(self, key: str, function: Callable[..., R], *arguments: Any, patience: float) -> R:
        """`function(*arguments)` in a worker, which must answer or announce within `patience`."""
        with self._lock:
            if not self._open:
                raise Lost("was interrupted")
            worker = next((each for each in self._idle if each.key == key), None)
            if worker:
                self._idle.remove(worker)
            worker = worker or _Worker(key, self._on_case)
            self._busy.add(worker)
        try:
            result = worker.call(function, arguments, patience)
        except BaseException:
            worker.close()
            raise
        finally:
            with self._lock:
                self._busy.discard(worker)
        with self._lock:
            self._idle.append(worker)
            surplus = self._idle.pop(0) if len(self._idle) > self._size * self._open else None
        if surplus:
            surplus.close(gently=True)
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with self._lock:
            self._open = False
            busy, idle = list(self._busy), list(self._idle)
        for worker in busy + idle:
            worker.close(gently=worker in idle and error is None)
