from datetime import date

import pytest

from clv_assets.core.inputs import read_transactions
from clv_assets.core.settings.inputs import Transactions


@pytest.fixture
def read(tmp_path):
    """Read transactions from text or bytes, or from the source that the settings name."""

    def read(content=None, name="orders.csv", timezone=None, **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            settings["path"] = name
        source = Transactions.model_validate(settings, context={"folder": tmp_path})
        reading = read_transactions(source, today=date(2025, 6, 1), timezone=timezone)
        assert reading.input_summary.rows.sum() == len(reading.rows) + len(reading.rejected_rows)
        return reading

    return read
