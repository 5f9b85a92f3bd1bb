"""Folders that earlier versions wrote still open, and their history carries over whole.

Each archive holds a simulated log, and the current release (less its report) after two runs on it, a month apart.
Add one for each new format, and never change an old one.
"""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

from clv_assets.core.folder import FORMAT_VERSION
from tests.commands import clv, published_run, query


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_runs_and_score_history_carry_over_whole(version, small_graph, tmp_path):
    with tarfile.open(Path(__file__).parent / "data" / f"format-{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    out = tmp_path / "out"
    runs, scores = query(out, "FROM runs ORDER BY finished_at"), query(out, "FROM score_history ORDER BY ALL")
    assert (len(runs), scores.month.nunique(), scores.isna().any().any()) == (2, 2, False)

    clv("run", tmp_path / "simulated_orders.csv", "--out", out)

    others = f"FROM runs WHERE run_id <> '{published_run(out)}' ORDER BY finished_at"
    pd.testing.assert_frame_equal(query(out, others)[runs.columns], runs)
    carried = query(out, "FROM score_history WHERE month < '2023-10-01' ORDER BY ALL")
    pd.testing.assert_frame_equal(carried[scores.columns], scores, check_exact=True)
    assert set(query(out, "FROM score_outcomes").as_of) == set(scores.as_of)
