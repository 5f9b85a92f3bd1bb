"""The profile of the customer table."""

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Grid, Panels, Text
from clv_assets.insights.report.charts import row_bars, top_down, with_unit

MOST_DISTRIBUTIONS = 18


def blocks(results: Results) -> Iterator[Block]:
    table = results.df("FROM data_profile ORDER BY rowid").rename(columns={"column_name": "column"})
    everyone, profiled = results.value("SELECT count(cluster) FROM customer_segments"), table["customers"][0]
    if everyone > profiled:
        yield Text(f"This profile is of {profiled:,} of the {everyone:,} customers. Ranges and means cover them all.")
    yield _columns(table)
    yield Text(_filling(results, table))
    if len(numbers := table[table["kind"] == "number"]):
        skewed = numbers.loc[numbers["skew"].abs().fillna(0).idxmax()]
        shown = ["column", "minimum", "median", "mean", "maximum", "std_dev", "iqr", "skew", "kurtosis"]
        title = f'"{skewed["column"]}" is the most lopsided of the numbers, with a skew of {skewed["skew"]:.1f}'
        named = numbers["column"].apply(with_unit, currency=results.currency)
        yield Grid(title, numbers[shown].assign(column=named).rename(columns={"iqr": "IQR"}))
        yield _outliers(results, numbers)
    if results.has("data_distributions"):
        yield _distributions(results.df("FROM data_distributions ORDER BY rowid"), table, results.currency)


def _columns(table: pd.DataFrame) -> Grid:
    gaps, unusable = (table["missing_share"] > 0).sum(), table["kind"].isin(["empty", "constant", "text"]).sum()
    title = f"The customer table has {len(table)} columns, {gaps or 'none'} of them with missing values"
    rows = table[["column", "kind", "distinct_values", "missing_share", "mode"]]
    rows = rows.assign(mode=rows["mode"].astype("string"))
    caption = f"Empty, constant or free text, and so in no analysis: {unusable}. " if unusable else ""
    caption += "The table `data_profile` has every column."
    return Grid(title, rows.rename(columns={"missing_share": "missing"}), {"missing": "percent"}, caption)


def _filling(results: Results, table: pd.DataFrame) -> str:
    if not table["missing_share"][table["is_attribute"]].any():
        return "No attribute has missing values, so none was filled in."
    said = results.df("SELECT note FROM notes WHERE topic = 'missing attributes' ORDER BY note")["note"]
    ours = (
        "In the factor analysis and the tree, a missing number takes the median, and in the tree a missing category "
        "is none of the levels. Correlations and drivers use only the customers who have a value."
    )
    return " ".join([*said, ours])


def _outliers(results: Results, numbers: pd.DataFrame) -> Grid:
    flagged = results.value("SELECT count(*) FROM customer_outliers WHERE multivariate")
    headings = {"outliers_iqr": "beyond 1.5 IQR", "outliers_percentile": "outer 1%", "outliers_z_score": "z over 3"}
    rows = numbers[["column", *headings]].rename(columns=headings)
    caption = (
        "Below, the customers who stand out in each column alone. Outliers are listed in `customer_outliers` and are "
        "never dropped: the best customers are among them."
    )
    title = f"Customers who are outliers on the main measures taken together: {flagged:,}"
    return Grid(title, rows, dict.fromkeys(headings.values(), "count"), caption)


def _distributions(bins: pd.DataFrame, table: pd.DataFrame, currency: str | None) -> Panels:
    numbers = table[table["kind"] == "number"]
    figures = {}
    for name in bins["column_name"].unique()[:MOST_DISTRIBUTIONS]:
        rows = bins[bins["column_name"] == name]
        if name in set(numbers["column"]):
            axes = {
                "xaxis": {"title": with_unit(name, currency), "nticks": 5, "tickangle": 0},
                "yaxis_title": "Customers",
                "bargap": 0.06,
            }
            figures[name] = go.Figure(go.Bar(x=rows["bin"], y=rows["customers"]), axes)
        else:
            figures[name] = top_down([row_bars(rows["bin"], rows["customers"], ",")], "Customers", height=210)
    title = f"A long tail of high values shows in {(numbers['skew'] > 1).sum()} of the {len(numbers)} numbers"
    return Panels(title, figures, "A bar of a number is labelled with the value at which it starts.")
