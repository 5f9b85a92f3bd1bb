"""Reads [subscriptions] into contracts, or without dates into one row a subscriber."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import pandas as pd

from clv_assets.core.errors import InputError, closest
from clv_assets.core.inputs import Reading, column_names, read_input
from clv_assets.core.project import Project
from clv_assets.core.reading import accounting
from clv_assets.core.sql import Query, Table, quoted
from clv_assets.models.subscriptions.periods import LONGEST_TENURE_MONTHS
from clv_assets.subscriptions.base import OWN_COLUMNS
from clv_assets.subscriptions.contracts import SQL
from clv_assets.subscriptions.fields import ALL, fields_for
from clv_assets.subscriptions.rejections import with_rejections

_TYPES = {"id": "VARCHAR", "text": "VARCHAR", "date": "DATE", "money": "DOUBLE", "number": "DOUBLE", "flag": "BOOLEAN"}


def read_subscriptions(project: Project) -> dict[str, Any]:
    """Tables `contracts` or `snapshot`, `attributes`, `period` and `read_on`, with the input's accounts."""
    source, today = project.subscriptions, project.today()
    assert source
    fields = fields_for(source, column_names(source))
    dated = any(field.name == "start_date" for field in fields)
    options: dict[str, Any] = {"today": today, "timezone": project.timezone, "unique": None if dated else "customer_id"}
    reading = read_input("subscriptions", source, fields, attributes=True, **options)
    numbered = _numbered(reading)
    rows = Query(SQL / "priced.sql", given=_every_field(numbered, reading), longest_tenure=LONGEST_TENURE_MONTHS)
    if dated:
        rows = Query(SQL / "dated.sql", priced=rows, earliest=today - timedelta(365 * 99))
    judged = rows.table()
    reading = with_rejections(reading, judged)
    currency = _require_one_currency_and_churn(judged, dated)
    attributes = _attributes(numbered, reading, [*source.ignore, *source.keep])
    tables: dict[str, Any] = {"attributes": attributes, "read_on": pd.DataFrame([{"currency": currency}])}
    if not dated:
        return tables | {"snapshot": Query(SQL / "snapshot.sql", priced=judged)} | _accounts(reading)
    export_day = Query(SQL / "export_day.sql", dated=judged, today=today).row()["day"] or today
    as_of: date = project.as_of or export_day
    how = "as the project says" if project.as_of else "the day after the last start or end. Set as_of to change that"
    reading = replace(reading, understood=[*reading.understood, f"Subscribers are counted on {as_of}, {how}."])
    tables["contracts"] = Query(SQL / "contracts.sql", dated=judged, export_day=export_day)
    return tables | {"period": pd.DataFrame([{"as_of": as_of}])} | _accounts(reading)


def _accounts(reading: Reading) -> dict[str, Any]:
    """`subscribers` publishes the summary, beside the rows that the next run is compared with."""
    tables = accounting("subscriptions", reading)
    tables["row_summary"] = tables.pop("input_summary")
    return tables


def _numbered(reading: Reading) -> Table:
    """Numbered by content, so that ties between a customer's plans do not depend on the order of the rows."""
    content = ", ".join(quoted(name) for name in reading.rows.columns if name not in ("file", "row_number"))
    place = f"row_number() OVER (ORDER BY customer_id, hash({content}), file, row_number)"
    copy = f"row_number() OVER (PARTITION BY {content} ORDER BY file, row_number) > 1"
    return Query(f"SELECT *, {place} AS _place, {copy} AS _is_copy FROM given", given=reading.rows).table()


def _every_field(numbered: Table, reading: Reading) -> Query:
    """With NULL for the fields that this export lacks, so that one statement serves every export."""
    fields = [
        f"{quoted(it.name) if it.name in reading.columns else 'NULL'}::{_TYPES[it.kind]} AS {quoted(it.name)}"
        for it in ALL
    ]
    own = "file, row_number, _place AS contract_number, _is_copy AS is_copy"
    return Query(f"SELECT {own}, {', '.join(fields)} FROM given", given=numbered)


def _attributes(numbered: Table, reading: Reading, named: list[str]) -> Query:
    names = [name for name in reading.rows.columns if name not in (*reading.columns, "file", "row_number")]
    aliases = {name: f"{name} (input)" if name.casefold() in OWN_COLUMNS else name for name in names}
    known = [*aliases.values(), "monthly_revenue"]
    for name in named:
        if name not in known:
            nearest = closest(name, known)[0]
            raise InputError(
                f'"{name}", in keep or ignore under [subscriptions], is no attribute. The nearest is "{nearest}".'
            )
    columns = ["_place AS contract_number", *(f"{quoted(name)} AS {quoted(alias)}" for name, alias in aliases.items())]
    return Query(f"SELECT {', '.join(columns)} FROM given", given=numbered)


def _require_one_currency_and_churn(judged: Table, dated: bool) -> str:
    """Gives the currency, or an empty string. Stripe's list of current subscriptions includes the unpaid ones."""
    has_left = "ends IS NOT NULL AND coalesce(state, 'left') = 'left'" if dated else "churned"
    found = Query(
        SQL / "findings.sql", judged=Query(f"SELECT *, {has_left} AS has_left FROM given", given=judged)
    ).row()
    currencies = sorted(found["currencies"] or [""])
    if len(currencies) > 1:
        raise InputError(
            f"{found['file']}: the subscriptions are in {', '.join(currencies)}, which cannot be added up.\n"
            "Convert them to one currency, or choose one, in a `query` under [subscriptions]."
        )
    if not found["leavers"]:
        raise InputError(
            f"{found['file']}: it holds active subscriptions only, so it shows no churn and no retention can be "
            "measured.\nExport the canceled ones too, with the day on which each ended. In Stripe, choose the status "
            "All, and all columns."
        )
    return currencies[0]
