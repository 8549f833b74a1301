"""What keeps a candidate's habits (printing, exiting, hanging) from reaching the check."""

import contextlib
import io
import os
import random
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from typing import NoReturn

import numpy as np

_ONE_AT_A_TIME = threading.RLock()  # what `contained` changes belongs to the whole process


class Expired(BaseException):
    """Raised into code that has run out of time."""


class _Sink(io.TextIOWrapper):
    """A real file, for code that asks for `buffer` or `fileno`, which the code cannot close."""

    def close(self) -> None:
        pass


@contextlib.contextmanager
def contained(seed: int, namespace: dict[str, object]) -> Iterator[None]:
    """Silence output and warnings, seed the global generators, and make `os._exit` catchable.

    `namespace` is the candidate's module, which may have imported `_exit` by name.
    """
    with _ONE_AT_A_TIME, contextlib.ExitStack() as stack:
        sink = _Sink(stack.enter_context(open(os.devnull, "wb")), "utf-8", "ignore")
        stack.enter_context(contextlib.redirect_stdout(sink))
        stack.enter_context(contextlib.redirect_stderr(sink))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))

        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            stack.enter_context(torch.random.fork_rng(devices=[]))
            torch.default_generator.manual_seed(seed % 2**63)

        real, process = os._exit, os.getpid()

        def instead(status: int) -> NoReturn:
            if os.getpid() != process:  # a child that the candidate forked may end
                real(status)
            raise SystemExit(status)

        for scope in (vars(os), namespace):
            for name in [name for name, value in scope.items() if value is real]:
                stack.callback(scope.__setitem__, name, real)
                scope[name] = instead
        yield


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `Expired` after `seconds`, and again and again in case it is swallowed.

    Only the main thread on POSIX can be interrupted; a separate process can always be killed.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    armed = True

    def expire(*_: object) -> None:
        if armed:
            raise Expired

    handler = signal.signal(signal.SIGALRM, expire)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, 0.05)
    try:
        yield
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
