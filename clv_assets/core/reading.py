"""What every asset that reads an input stores about the reading."""

from typing import Any

from clv_assets.core.inputs import Reading
from clv_assets.core.shared_tables import notes


def accounting(name: str, reading: Reading) -> dict[str, Any]:
    """The input's share of `input_summary`, `rejected_rows` and `notes`."""
    return {
        "input_summary": reading.input_summary,
        "rejected_rows": reading.rejected_rows,
        "notes": notes(name, reading.understood, "input"),
    }
