"""The SQL that turns one column into one of our types. It gives NULL for what it cannot read."""

import re
from dataclasses import dataclass

import pyarrow as pa

from clv_assets.core.inputs.parts import folded
from clv_assets.core.inputs.reading import Field
from clv_assets.core.sql import literal

MONEY = "DECIMAL(18, 4)"


@dataclass(frozen=True)
class Column:
    sql: str
    name: str
    type: pa.DataType

    @property
    def text(self) -> str:
        return f"{self.sql}::VARCHAR"

    @property
    def is_number(self) -> bool:
        return pa.types.is_integer(self.type) or pa.types.is_floating(self.type) or pa.types.is_decimal(self.type)

    @property
    def is_time(self) -> bool:
        return pa.types.is_timestamp(self.type) or pa.types.is_date(self.type)

    def is_spelled(self, field: Field) -> bool:
        """Whether reading it as this field depends on how it is written."""
        return not self.is_time if field.kind == "date" else field.kind in ("money", "number") and not self.is_number


def converted(field: Field, column: Column, spelling: str | None, timezone: str | None) -> str:
    """`spelling` is None until the column has been surveyed. Then only ISO dates and plain numbers are read."""
    match field.kind:
        case "id":
            return _id(column)
        case "text":
            return _id(column) if column.is_number else f"as_label({column.text})"
        case "flag":
            return f"as_flag({column.text})"
        case "date":
            return day(column, spelling, timezone)
        case _:
            return number(column, spelling, MONEY if field.kind == "money" else "DOUBLE")


def _id(column: Column) -> str:
    if pa.types.is_integer(column.type):
        return column.text
    if pa.types.is_floating(column.type):
        # As text, a large whole number could be written 1.0E7.
        whole = f"try_cast({column.sql} AS BIGINT)"
        return f"CASE WHEN {whole} = {column.sql} THEN {whole}::VARCHAR ELSE as_id({column.text}) END"
    return f"lower(as_id({column.text}))" if "mail" in folded(column.name) else f"as_id({column.text})"


def lost_digits(column: Column) -> str:
    if pa.types.is_floating(column.type):
        exact_below = 2**53 if column.type == pa.float64() else 2**24
        return f"(abs({column.sql}) >= {exact_below} AND NOT isnan({column.sql}))"
    return "false" if column.is_number else f"lost_digits({column.text})"


def number(column: Column, mark: str | None, sql_type: str) -> str:
    if column.is_number:
        # Through text, a single-precision 19.99 does not become 19.9899998.
        value = f"try_cast({column.text if column.type == pa.float32() else column.sql} AS {sql_type})"
    else:
        value = f"try_cast(plain_number({column.text}) AS {sql_type})"
        if mark:
            marked = f"try_cast(marked_number(bare_number({column.text}), {literal(mark)}) AS {sql_type})"
            value = f"coalesce({value}, {marked})"
    return f"CASE WHEN abs({value}) < 1e300 THEN {value} END" if sql_type == "DOUBLE" else value


def day(column: Column, spelling: str | None, timezone: str | None) -> str:
    """`spelling` is "day" or "month" for what comes first, or the user's strptime format."""
    in_utc = bool(re.search(r"(?i)(\b|_)(utc|gmt)\b", column.name))
    if column.is_time:
        return _stored_day(column, timezone, in_utc)
    text = column.text
    ways = [f"iso_day({text})"]
    if spelling and "%" in spelling:
        ways.insert(0, _formatted_day(text, spelling))
    elif spelling:
        ways.append(f"ordered_day(date_words({text}), {literal(spelling)})")
    if spelling:
        ways += [f"counted_day(trimmed({text}), {literal(timezone or 'UTC')})", f"spelled_day(date_words({text}))"]
    written = f"coalesce({', '.join(ways)})"
    if not timezone:
        return written
    timed = f"{text} || ' utc'" if in_utc else text
    return (
        f"CASE WHEN contains({text}, ':') THEN day_in_zone({written}, {timed}, {literal(timezone)}) ELSE {written} END"
    )


def _stored_day(column: Column, timezone: str | None, in_utc: bool) -> str:
    own_zone = getattr(column.type, "tz", None)
    if own_zone and not timezone and own_zone[0] in "+-":
        minutes = int(f"{own_zone[0]}1") * (60 * int(own_zone[1:3]) + int(own_zone[-2:]))
        return f"(timezone('UTC', {column.sql}) + INTERVAL '{minutes}' MINUTE)::DATE"
    if own_zone:
        return f"timezone({literal(timezone or own_zone)}, {column.sql})::DATE"
    if timezone and in_utc and pa.types.is_timestamp(column.type):
        return f"timezone({literal(timezone)}, timezone('UTC', {column.sql}::TIMESTAMP))::DATE"
    return f"{column.sql}::DATE"


def _formatted_day(text: str, date_format: str) -> str:
    # The time is left out, since strptime would move a time with an offset to UTC.
    date_only = re.sub(r"[ T,]*%-?[HIT].*", "", date_format)
    # %Y alone would read 24 as the year 24.
    short_year = date_only.replace("%Y", "%y") if re.search(r"[^\w%]", date_only) else date_only
    ways = [f"try_strptime(without_time({text}), [{literal(short_year)}, {literal(date_only)}])::DATE"]
    if date_only != date_format and "%z" not in date_format.lower():
        ways.append(f"try_strptime(trimmed({text}), {literal(date_format)})::DATE")
    return ", ".join(ways)
