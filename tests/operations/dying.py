"""`clv` on the small graph, killed at a chosen point."""

import itertools
import multiprocessing
import os
import signal
import sys

from tests.small_graph import DOMAINS, app, definitions


def killed_at(point, *arguments):
    """Dies just before the nth time that a file of the output folder is moved, linked or deleted, if it gets there."""
    # Forked from a process that has done the imports, which would otherwise take most of the time.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__])
    (process := processes.Process(target=_clv, args=(point, list(map(str, arguments))))).start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return bool(process.exitcode)


def _clv(point, arguments):
    changes = itertools.count(1)

    def watch(event, paths):
        is_change = event in ("os.rename", "os.symlink", "shutil.rmtree") and "my results" in str(paths)
        if is_change and next(changes) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    definitions.DOMAINS = DOMAINS
    app(arguments)
