import numpy as np
import pandas as pd
import pytest

from clv_assets.core.checks import faults
from clv_assets.core.io_manager import preview
from clv_assets.core.sql import Query
from clv_assets.core.tables import CUSTOMER_ID, TableDef, number, probability
from clv_assets.core.warehouse import write_database

SCORES = TableDef("scores", "", ("id",), {"id": CUSTOMER_ID, "p": probability(""), "clv": number("")})
SOUND = pd.DataFrame({"id": ["a", "b"], "p": [0.0, 1.0], "clv": [1.0, 2.0]})


def stored(frame):
    return Query("FROM frame", frame=frame).table()


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"id": "b"}, "a repeated key"),
        ({"p": [0, 1.001]}, "p is not between 0 and 1"),
        ({"clv": [1, np.inf]}, "clv is not finite"),
        ({"clv": [1, np.nan]}, "clv is missing"),
    ],
)
def test_each_fault_is_found_with_its_row(change, fault):
    assert faults(stored(SOUND), SCORES) == []
    (found,) = faults(stored(SOUND.assign(**change)), SCORES)
    assert fault in found
    assert "'b'" in found


def test_previews_mask_addresses_and_keep_markdown_as_text():
    shown = preview(stored(pd.DataFrame({"id": ["buyer@example.com", "![x](y) | <b>\nz"]})))
    assert "buyer" not in shown
    assert shown.splitlines()[-1] == r"| \!\[x\]\(y\) \| \<b\> z |"


def test_two_assets_cannot_publish_the_same_key(tmp_path):
    with pytest.raises(ValueError, match="same key"):
        write_database(tmp_path, {"scores": SCORES}, {"scores": [stored(SOUND), stored(SOUND.tail(1))]}, None)
