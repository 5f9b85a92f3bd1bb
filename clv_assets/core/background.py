"""Work that goes on beside the main thread's."""

import os
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any

from threadpoolctl import ThreadpoolController

MOST_THREADS = 4  # Their queries share one memory limit.
Submit = Callable[[Callable[[], Any]], Future]


@contextmanager
def background() -> Iterator[Submit]:
    """Tasks see the run's workspace. On leaving, as after Ctrl-C, those not yet started are dropped."""
    # Numeric libraries' own threads would only compete with these. OpenMP's limit is set for each thread.
    libraries = ThreadpoolController()
    one_each = partial(libraries.limit, limits=1, user_api="openmp")
    # Libraries set and restore the warning filters as they go, and threads would undo each other's for good.
    with libraries.limit(limits=1), warnings.catch_warnings(action="ignore"):
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS), initializer=one_each)
        try:
            yield lambda task: pool.submit(copy_context().run, task)
        finally:
            pool.shutdown(cancel_futures=True)
