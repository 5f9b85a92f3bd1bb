"""Definitions of published tables. Comments in the database, checks and the docs all come from these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """A column that an asset leaves out is published as NULL. One that it gives is never NULL unless `optional`."""

    type: str
    comment: str
    optional: bool = False
    is_probability: bool = False


@dataclass(frozen=True)
class TableDef:
    """Every stored table of this name, from whichever asset, is published as one table."""

    name: str
    comment: str
    key: tuple[str, ...]
    columns: dict[str, Column]
    # If given, earlier releases' rows are kept, and new ones are added only where these columns are new.
    carried_over: tuple[str, ...] = ()


def text(comment: str, *, optional: bool = False) -> Column:
    return Column("VARCHAR", comment, optional)


def integer(comment: str, *, optional: bool = False) -> Column:
    return Column("BIGINT", comment, optional)


def number(comment: str, *, optional: bool = False) -> Column:
    return Column("DOUBLE", comment, optional)


def probability(comment: str, *, optional: bool = False) -> Column:
    return Column("DOUBLE", comment, optional, is_probability=True)


def money(comment: str, *, optional: bool = False) -> Column:
    """Recorded money, which is exact. Money that comes from a model is a `number`."""
    return Column("DECIMAL(38, 4)", comment, optional)


def day(comment: str, *, optional: bool = False) -> Column:
    return Column("DATE", comment, optional)


def flag(comment: str, *, optional: bool = False) -> Column:
    return Column("BOOLEAN", comment, optional)


CUSTOMER_ID = text("The customer's id, exactly as given.")
