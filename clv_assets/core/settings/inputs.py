"""Where inputs come from, and what the user calls their columns."""

from typing import Literal, Self

from pydantic import Field, model_validator

from clv_assets.core.settings.base import InputPath, Settings


class Source(Settings):
    """One input: a file, a query over files, or a query on a database."""

    path: InputPath | None = Field(None, description="A file or a glob.")
    files: dict[str, InputPath] = Field({}, description="Named files for `query` to read.")
    query: str | None = Field(None, description="DuckDB SQL over `files`, or the database's own SQL.")
    database: str | None = Field(None, description="A SQLAlchemy URL.")
    date_format: str | None = Field(None, description="A strptime format, where the dates are ambiguous.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = [bool(self.path), bool(self.files), bool(self.database)]
        if sum(given) != 1 or bool(self.query) == bool(self.path):
            raise ValueError("give a path, or files with a query, or a database with a query")
        return self


class Transactions(Source):
    """Orders or order lines."""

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
