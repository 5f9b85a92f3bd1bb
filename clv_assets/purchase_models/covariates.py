"""Customers' declared attributes as the numeric columns that purchase models read."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from clv_assets.core.sql import Query, Table, quoted
from clv_assets.models.encoding import Encoding

MISSING_COVARIATES = (
    "In the purchase models a customer with no row of attributes counts as average. A blank number counts as the "
    "median, and blanks get an effect of their own where there are five or more."
)


def with_covariates(
    rfm: pd.DataFrame, customers: Table | None, names: Sequence[str]
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """`rfm` with the encoded covariates, their column names, and notes on what was left out.

    A customer with no row of attributes counts as average, since merely having a row can give the future away.
    """
    if customers is None or not names:
        return rfm, [], []
    # SQL ignores case, and the covariate "Channel" may be stored as the mapped column `channel`, which is text.
    selected = ", ".join(f"{quoted(name)} AS {quoted(name)}" for name in names)
    attributes = Query(f"SELECT customer_id, {selected} FROM customers", customers=customers).df()
    attributes = attributes[attributes["customer_id"].isin(rfm["customer_id"])].set_index("customer_id").sort_index()
    if attributes.empty:
        return rfm, [], ["No buyer has a row under [customers], so the covariates were not used. Check the ids."]
    flags = [name for name in names if attributes[name].dropna().isin(["0", "1", "0.0", "1.0"]).all()]
    attributes = attributes.astype(dict.fromkeys(flags, float))
    encoding = Encoding.learn(attributes, names)
    columns = [f"{name} (attribute)" if name in rfm else name for name in encoding.names]
    known = encoding.matrix(attributes)
    values = np.vstack([known, known.mean(axis=0)])[attributes.index.get_indexer(rfm["customer_id"])]
    return rfm.assign(**dict(zip(columns, values.T, strict=True))), columns, encoding.notes
