"""The child's side: run the functions that the parent sends, and say how each case is going."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO

_replies: BinaryIO
_busy = threading.Event()


def announce(number: int, seconds: float) -> None:
    """Tell the parent which case is about to run, and how long to wait for it."""
    _send("case", (number, seconds))


def serve() -> None:
    global _replies
    requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while request := inbox.get():
        try:
            function, arguments = pickle.loads(request)
            reply = "done", function(*arguments)
        except Exception:
            reply = "failed", traceback.format_exc()
        _busy.clear()
        _send(*reply)
    gc.freeze()  # nothing is gained by collecting on the way out


def _listen(requests: BinaryIO, inbox: queue.SimpleQueue[bytes | None]) -> None:
    try:
        while True:
            request = pickle.load(requests)
            _busy.set()
            inbox.put(request)
    except EOFError:
        if _busy.is_set():  # the parent is gone
            kill_with_children(os.getpid())
        inbox.put(None)


def _send(kind: str, content: Any) -> None:
    _replies.write(pickle.dumps((kind, content)))
    _replies.flush()


def kill_with_children(process: int) -> None:
    if sys.platform == "win32":
        os.kill(process, signal.SIGTERM)
    else:
        os.killpg(process, signal.SIGKILL)
