"""Reading prospects, and checking the columns that the settings name."""

from datetime import date

import pandas as pd

from clv_assets.core.errors import InputError, closest
from clv_assets.core.inputs import Field, Reading, read_input
from clv_assets.core.settings.prospects import Prospects

FIELDS = (
    Field("prospect_id", "id", ("lead_id", "id"), required=False),
    Field("customer_id", "id", required=False, may_be_blank=True),
    Field("converted", "flag", required=False, may_be_blank=True),
    Field("stage", "text", required=False),
    Field("referred_by", "id", required=False, may_be_blank=True),
)
YES_OR_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}


def read_prospects(source: Prospects, today: date, timezone: str | None) -> tuple[Reading, pd.DataFrame]:
    """The rows have `prospect_id`, `converted` as 1, 0 or NULL for those still open, and any stage as its number."""
    reading = read_input("prospects", source, FIELDS, today=today, timezone=timezone, attributes=True)
    rows = reading.rows.df()
    if rows.empty:
        raise InputError("[prospects] has no rows that can be read. Check its path or query.")
    if "prospect_id" not in rows:
        file = rows["file"] + ":" if rows["file"].nunique() > 1 else ""
        rows["prospect_id"] = file + rows["row_number"].astype(str)
    _refuse(rows, rows["prospect_id"].duplicated(), "prospect_id", "is there twice. Keep one row a prospect")
    if "stage" in rows:
        numbers = rows["stage"].str.casefold().map({it.casefold(): n for n, it in enumerate(source.stages)})
        stages = ", ".join(source.stages)
        _refuse(rows, numbers.isna(), "stage", f"is not one of {stages}. List yours in `stages` under [prospects]")
        rows["stage"] = numbers
    if "converted" not in rows and "stage" not in rows:
        raise InputError('[prospects] does not say who converted. Set converted = "..." or stage = "..." there.')
    converted = rows["converted"] if "converted" in rows else rows["stage"] == len(source.stages) - 1
    rows["converted"] = converted.astype("Float64").astype(float)

    for setting in ("conversion_features", "value_features"):
        for name in getattr(source, setting):
            rows[name] = _column(rows, name, setting)
    if source.value:
        given = _column(rows, source.value, "value").where(rows["converted"] == 1)
        words = given.astype("string").str.casefold()
        rows[source.value] = values = pd.to_numeric(words, errors="coerce").astype(float).fillna(words.map(YES_OR_NO))
        _refuse(rows.assign(value=given), values.isna() & given.notna(), "value", "must be a number, or yes or no")
    return reading, rows


def _column(rows: pd.DataFrame, name: str, setting: str) -> pd.Series:
    by_folded = {column.casefold(): column for column in rows.columns}
    if name.casefold() not in by_folded:
        raise InputError(
            f'{rows["file"].iloc[0]}: there is no column "{name}", which {setting} under [prospects] names. '
            f'The nearest is "{closest(name, rows.columns)[0]}".'
        )
    return rows[by_folded[name.casefold()]]


def _refuse(rows: pd.DataFrame, bad: pd.Series, column: str, fault: str) -> None:
    if bad.any():
        row = rows[bad].iloc[0]
        raise InputError(f'{row["file"]}, row {row["row_number"]}: the {column} "{row[column]}" {fault}.')
