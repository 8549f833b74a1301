"""Sharing runs among threads."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

import numpy as np


def in_batches(work: Callable[[slice, Event], None], runs: int, most: int, threads: int) -> None:
    """Call `work` on even slices of at most `most` runs. It should return once the event is set.

    Overflow is not reported here, operation by operation, but once by the caller.
    """
    parts = min(runs, threads * math.ceil(runs / (most * threads)))
    batches = [slice(runs * i // parts, runs * (i + 1) // parts) for i in range(parts)]
    stop = Event()

    def quietly(batch: slice) -> None:
        with np.errstate(all="ignore"):
            work(batch, stop)

    if threads == 1 or parts == 1:
        for batch in batches:
            quietly(batch)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        for future in as_completed([pool.submit(quietly, batch) for batch in batches]):
            future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
