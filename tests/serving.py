"""`clv ui`, for the length of a test."""

import subprocess
from contextlib import contextmanager
from tempfile import TemporaryFile

from tests.waiting import free_port


@contextmanager
def clv_ui(clv, *arguments, **options):
    """Gives each UI's address. The command must stop when asked, and print nothing else but checks' warnings."""
    command = [clv, "ui", *arguments, "--port", str(free_port()), "--mlflow-port", str(free_port())]
    with TemporaryFile("w+") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, **({"text": True} | options)) as ui:
            try:
                addresses = {}
                while len(addresses) < 3 and (words := ui.stdout.readline().split()):
                    if words[-1].startswith("http://"):
                        addresses[words[0]] = words[-1]
                if len(addresses) == 3:
                    yield addresses
            finally:
                ui.terminate()
            printed = ui.stdout.read()
        errors.seek(0)
        noise = [line for line in (printed + errors.read()).splitlines() if " - dagster - WARNING - " not in line]
        assert (ui.returncode, noise) == (0, []), noise
