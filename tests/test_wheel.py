"""A built wheel, alone in a new environment, as a user who is not root and in a folder with spaces in its name."""

import shutil
import subprocess
import sys
from urllib.parse import urljoin

import pytest
import requests

from tests.commands import query
from tests.manual import ROOT
from tests.serving import clv_ui
from tests.users import ENGINEER, users  # noqa: F401

pytestmark = pytest.mark.slow


def test_the_wheel_runs_the_demo_a_file_and_the_uis(users):  # noqa: F811
    def uv(*arguments):
        subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True, cwd=ROOT)

    (home := users.folder / "my work").mkdir()
    home.chmod(0o777)
    uv("build", "--wheel", "--out-dir", users.folder)
    uv("venv", "--python", users.python, venv := home / "my tools")
    uv("pip", "install", "--python", venv, *users.folder.glob("*.whl"))  # Without our pins, as a user would.
    shutil.copy(ROOT / "data" / "simulated_orders.csv", home / "my orders.csv")
    clv, options = venv / "bin" / "clv", users.options(ENGINEER) | {"cwd": home}
    # Only what the commands import gets compiled, which saves a minute.
    options["env"] = options["env"] | {"PYTHONPATH": "", "PYTHONPYCACHEPREFIX": str(home / "compiled")}

    for arguments in (["demo"], ["run", "my orders.csv", "--as-of", "2023-07-01", "--out", "my results"]):
        done = subprocess.run([clv, *arguments], capture_output=True, **options)
        assert (done.returncode, done.stderr) == (0, "")
    assert len(query(home / "out", "FROM customer_scores")) == 23_570  # CDNOW's cohort.

    with clv_ui(clv, "--out", "my results", **options) as address:
        found = requests.post(
            urljoin(address["Dagster"], "/graphql"), json={"query": "{assetNodes {opName}}"}, timeout=60
        )
        assert {"opName": "release"} in found.json()["data"]["assetNodes"]
        assert requests.get(address["MLflow"], timeout=60).ok
        assert "my orders" in requests.get(address["Report"], timeout=60).text
    assert {it.name for it in home.iterdir()} == {"my tools", "compiled", "my orders.csv", "out", "my results"}
