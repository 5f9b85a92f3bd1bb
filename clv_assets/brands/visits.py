"""From order lines to days of shopping, with the part that each category plays."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Self

import pandas as pd

from clv_assets.core.errors import InputError, closest
from clv_assets.core.settings.brand import Brand
from clv_assets.core.sql import Query, RowQuery, Table, quoted
from clv_assets.core.store import Outputs
from clv_assets.forecasts.dates import DAYS_BEFORE_FIRST_BACKTEST

SQL = Path(__file__).parent / "sql"
MIX_CATEGORIES = 8
COVARIATE = "covariate: "  # before the name of a user's attribute, so that it clashes with none of our columns


@dataclass(frozen=True)
class Visits:
    rows: Table  # one for each customer and day of shopping
    brand_lines: Table
    watched: list[str]  # categories that the models follow one by one: the signals, then the shop's most bought
    first_day: date
    as_of: date
    covariates: Table | None = None

    @classmethod
    def from_lines(cls, lines: Table, as_of: date, brand: Brand, covariates: Table | None = None) -> Self:
        for column in ("brand", "category"):
            if column not in lines.columns:
                raise InputError(f'[brand] needs each line\'s {column}. Set {column} = "COLUMN" under [transactions].')
        names = RowQuery(SQL / "names.sql", lines=lines, as_of=as_of).df()
        _check_names(names, brand, as_of)
        first_day = names["first_day"].min().date()
        # Chosen from the days before the first backtest, which so learns nothing from its future.
        mix = _most_bought(lines, min(first_day + timedelta(DAYS_BEFORE_FIRST_BACKTEST), as_of), brand)
        watched = [*dict.fromkeys(brand.signal_categories), *mix]
        targets = pd.DataFrame({"brand": sorted(set(brand.target))})
        tables = {"lines": lines, "roles": _roles(brand, watched), "targets": targets}
        flags = (f"max(CASE WHEN slot = {n} THEN 1 ELSE 0 END) AS {it}" for n, it in enumerate(slots(watched)))
        rows = RowQuery(filled("visits.sql", watched=more(flags)), as_of=as_of, **tables).table()
        return cls(rows, RowQuery(SQL / "brand_lines.sql", **tables).table(), watched, first_day, as_of, covariates)

    @classmethod
    def of(cls, stored: Outputs) -> Self:
        tables, watched = stored.tables, stored.df("watched").sort_values("slot")["category"].tolist()
        return cls(
            tables["visits"], tables["brand_lines"], watched, covariates=tables.get("covariates"), **stored.row("span")
        )

    def tables(self) -> dict[str, Any]:
        return {
            "visits": self.rows,
            "brand_lines": self.brand_lines,
            "watched": pd.DataFrame({"category": self.watched}, dtype="string").rename_axis("slot"),
            "span": pd.DataFrame([{"first_day": self.first_day, "as_of": self.as_of}]),
        } | ({"covariates": self.covariates} if self.covariates is not None else {})


def covariate_table(customers: Table, names: list[str]) -> Table:
    columns = more(f"{quoted(name)} AS {quoted(COVARIATE + name)}" for name in dict.fromkeys(names))
    return Query(f"SELECT customer_id {columns} FROM customers", customers=customers).table()


def slots(watched: list[str]) -> list[str]:
    """The watched categories' columns. They are numbered, so that their names stay out of SQL."""
    return [f"watched_{slot}" for slot in range(len(watched))]


def filled(file: str, **parts: object) -> str:
    """A statement whose number of columns depends on the project."""
    return (SQL / file).read_text(encoding="utf-8").format(**parts)


def more(columns: Iterable[str]) -> str:
    return "".join(f", {column}" for column in columns)


def _most_bought(lines: Table, before: date, brand: Brand) -> list[str]:
    common = RowQuery(SQL / "common_categories.sql", lines=lines, before=before).df()
    common = common[
        ~common["category"].isin([*brand.categories, *brand.competing_categories, *brand.signal_categories])
    ]
    return (
        common.sort_values(["customers", "category"], ascending=[False, True])["category"].head(MIX_CATEGORIES).tolist()
    )


def _roles(brand: Brand, watched: list[str]) -> pd.DataFrame:
    kinds = dict.fromkeys(watched, "rest")
    kinds |= dict.fromkeys(brand.competing_categories, "competing") | dict.fromkeys(brand.categories, "category")
    places = [watched.index(name) if name in watched else -1 for name in kinds]
    return pd.DataFrame({"category": list(kinds), "kind": list(kinds.values()), "slot": places})


def _check_names(names: pd.DataFrame, brand: Brand, as_of: date) -> None:
    for setting in ("categories", "competing_categories", "signal_categories", "target"):
        column = "brand" if setting == "target" else "category"
        for name in getattr(brand, setting):
            if not (names[column] == name).any():
                hint = _closest(name, names[column], "The closest names are")
                raise InputError(f'brand.{setting}: no line before {as_of} has the {column} "{name}". {hint}')
    for name in brand.target:
        sold_in = names.loc[names["brand"] == name, "category"]
        if not sold_in.isin(brand.categories).any():
            hint = _closest(brand.categories[0], sold_in, "Its closest categories are")
            raise InputError(f'brand.target: "{name}" is sold in none of brand.categories. {hint}')


def _closest(name: str, known: pd.Series, lead: str) -> str:
    nearest = ", ".join(f'"{match}"' for match in closest(name, sorted(known.dropna().unique()), count=5))
    return f"{lead} {nearest}." if nearest else "The column is empty there: check it under [transactions]."
