"""JSON Lines: one object a line. A nested object's keys become columns such as `customer.id`."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.parts import Batch, Part, check_width
from clv_assets.core.inputs.sources.cells import cell_text
from clv_assets.core.inputs.sources.text import encoding_of, open_lines

# Decimals keep the digits as written.
DECODER = json.JSONDecoder(parse_float=Decimal)


def json_lines_part(path: Path, file: str) -> Part:
    encoding = encoding_of(path, file)
    keys: dict[str, None] = {}
    with open_lines(path, file, encoding) as lines:
        for line in lines:
            keys.update(dict.fromkeys(_record(line) or ()))
            check_width(file, len(keys))
    if not keys:
        raise InputError(f"{file}: it is not JSON Lines. Write one object a line, with no array around them.")

    def read(names: list[str]) -> Iterator[Batch]:
        with open_lines(path, file, encoding) as lines:
            numbered = enumerate(lines, 1)
            while chunk := [(number, line, _record(line)) for number, line in islice(numbered, 10_000)]:
                records = [record or {} for _, _, record in chunk]
                values = [pa.array([cell_text(record.get(name)) for record in records], pa.string()) for name in names]
                broken = pa.array([line.strip() if record is None else None for _, line, record in chunk], pa.string())
                yield values, pa.array([number for number, _, _ in chunk]), broken

    return Part(file, pa.schema((key, pa.string()) for key in keys), read)


def _record(line: str) -> dict[str, Any] | None:
    try:
        value = DECODER.decode(line.strip().removesuffix(",") or "{}")
        return dict(_flattened(value)) if isinstance(value, dict) else None
    except (ValueError, RecursionError):
        return None


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key.strip(), value
