"""Where inputs come from, and what the user calls their columns."""

import codecs
import re
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from clv_assets.core.settings.base import InputPath, Settings

PASSWORD_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Source(Settings):
    """One input: a file, a query over files, or a query on a database."""

    model_config = ConfigDict(hide_input_in_errors=True)

    path: InputPath | None = Field(None, description="A file or a glob.")
    files: dict[str, InputPath] = Field({}, description="Named files for `query` to read.")
    query: str | None = Field(None, description="DuckDB SQL over `files`, or the database's own SQL.")
    database: str | None = Field(None, description="A SQLAlchemy URL. `${NAME}` in it is an environment variable.")
    password_env: str | None = Field(None, description="The environment variable that holds the database's password.")
    sheets: list[str] = Field(
        [], description="A workbook's sheets to read. Default: all visible ones with the columns."
    )
    encoding: str | None = Field(None, description="A text file's encoding, if not UTF-8, UTF-16 or Windows-1252.")
    decimal_mark: Literal[".", ","] | None = Field(None, description="Where numbers such as 1.234 are ambiguous.")
    date_format: str | None = Field(None, description="A strptime format, where the dates are ambiguous.")

    @field_validator("database")
    @classmethod
    def _holds_no_password(cls, url: str | None, info: ValidationInfo) -> str | None:
        """Settings are shown and logged, so they never hold a secret."""
        if url and re.search(r"(?i)://[^/:@]*:.+@|(password|pwd)(=|%3D)[^&;]", PASSWORD_VARIABLE.sub("", url)):
            raise ValueError("take the password out of the URL, and write ${NAME} there to read it from that variable")
        if url and (relative := re.fullmatch(r"(sqlite[+\w]*:///)([^/$].*)", url)):
            return relative[1] + str((info.context or {}).get("folder", Path.cwd()) / relative[2])
        return url

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f'"{name}" is not an encoding. An example is "cp1251"') from None

    @field_validator("date_format")
    @classmethod
    def _is_a_format(cls, date_format: str | None) -> str | None:
        if date_format is not None and "%y" not in date_format.lower():
            raise ValueError(f'"{date_format}" is not a strptime format with a year, such as "%d/%m/%Y"')
        return date_format

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        whole, queried = [self.path, getattr(self, "table", None)], [self.files, self.database]
        if sum(map(bool, whole + queried)) != 1 or bool(self.query) != any(queried):
            raise ValueError("give a path, or files with a query, or a database with a query")
        return self


class Transactions(Source):
    """Orders or order lines."""

    table: str | None = Field(None, description='With `engine = "spark"`, a table or view of Spark\'s catalog.')
    customer_id: str | None = Field(None, description="The column that identifies the customer.")
    date: str | None = Field(None, description="The column with the order's date or time.")
    amount: str | Literal[False] | None = Field(None, description="The line's value, or false if there is none.")
    quantity: str | None = Field(None, description="With `price`, in place of `amount`.")
    price: str | None = Field(None, description="The price of one unit.")
    order_id: str | None = Field(None, description="The column that identifies the order.")
    product: str | None = Field(None, description="The product bought.")
    category: str | None = Field(None, description="The product's category.")
    brand: str | None = Field(None, description="The product's brand.")
    channel: str | None = Field(None, description="The channel of the order.")
    status: str | Literal[False] | None = Field(None, description="The order's status, or false to ignore it.")
    excluded_statuses: list[str] | None = Field(
        None, description="Statuses that are not revenue. Default: failed, voided, cancelled and the like."
    )
    refunded: str | Literal[False] | None = Field(None, description="A column with the part of the amount refunded.")
    currency: str | Literal[False] | None = Field(
        None, description="The amount's currency column, or false to ignore it."
    )
    amount_per: Literal["line", "order"] | None = Field(
        None, description="Whether an amount is its line's, or the order's total repeated. Default: as the data shows."
    )
    include_tax: bool = Field(False, description="Keep the tax in a Shopify or WooCommerce total.")
    first_order_by: list[str] = Field([], description="Columns of the first order to compare cohorts by.")
    period: Literal["year", "month"] | None = Field(None, description="Set where customers get one chance a period.")


class Customers(Source):
    """One row a customer. Columns that are not mapped are attributes."""

    customer_id: str | None = Field(None, description="The column that identifies the customer.")
    channel: str | None = Field(None, description="The channel through which the customer was acquired.")
    covariates: list[str] = Field([], description="Attributes known at the first purchase; forecasts may use these.")


class Events(Source):
    """Dated contacts other than purchases, such as visits, e-mails and complaints."""

    customer_id: str | None = Field(None, description="The column that identifies the customer.")
    date: str | None = Field(None, description="The column with the event's date or time.")
    event: str | None = Field(None, description="The column that says what happened.")
