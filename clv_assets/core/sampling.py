"""Samples of customers. They go by the md5 of the id, which is the same on every run and in both engines."""

import pandas as pd

from clv_assets.core.sql import Query, RowQuery, Table


def lowest_md5(customers: Table | Query, size: int) -> RowQuery:
    """At most `size` rows of a table with one row a customer, in an order that is as good as random."""
    return RowQuery("FROM customers ORDER BY md5(customer_id) LIMIT $size", customers=customers, size=size)


def rows_of(customers: Table | pd.DataFrame, rows: Table) -> Table:
    """The rows that belong to a sample of customers."""
    return RowQuery("FROM given SEMI JOIN ids USING (customer_id)", given=rows, ids=customers).table().on_driver()
