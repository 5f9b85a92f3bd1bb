"""Python's garbage collector, in the processes that are ours alone."""

import atexit
import gc


def collect_less_often() -> None:
    """Call before the heavy imports. It would search their million objects again and again, and once more at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
