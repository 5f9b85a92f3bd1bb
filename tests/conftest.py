import os
from pathlib import Path

import pytest

from clv_assets.core.sql import workspace

pytest_plugins = ["tests.browser"]


@pytest.fixture(scope="session")
def need():
    """Skip a test for want of something, except in CI, where nothing may skip."""

    def need(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return present

    return need


@pytest.fixture(scope="session")
def public_data(need):
    return Path(need(os.environ.get("CLV_PUBLIC_DATA"), "the public data sets: set CLV_PUBLIC_DATA")).resolve()


@pytest.fixture(scope="session", autouse=True)
def _sql_workspace(tmp_path_factory):
    with workspace(tmp_path_factory.mktemp("scratch")):
        yield
