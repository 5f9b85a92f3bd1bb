"""What cohorts have been worth, and the textbook formula."""

import math

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, INK, Block, Chart, Text, in_currency
from clv_assets.valuation.report.common import PEOPLE, basis, by_business, grid

MOST_COHORTS, MOST_LEVELS, MOST_DIMENSIONS = 24, 8, 6


def blocks(results: Results) -> list[Block]:
    parts: list[Block] = []
    values, backtests, triangles, textbooks = (
        dict(by_business(results, table))
        for table in ("cohort_value", "cohort_backtest", "cohort_triangle", "historical_clv")
    )
    for person in PEOPLE.values():
        if person in values:
            parts += _groups(results, values[person], person)
        if person in backtests:
            parts += _backtest(results, backtests[person], person)
        if person in triangles:
            parts += _triangles(results, triangles[person], values[person], person)
        if person in textbooks:
            parts += _textbook(results, textbooks[person], person)
    return parts


def _groups(results: Results, rows: pd.DataFrame, person: str) -> list[Block]:
    dimensions = set(rows["dimension"])
    shown = ["cohort" if "cohort" in dimensions else "all", *sorted(dimensions - {"all", "cohort"})[:MOST_DIMENSIONS]]
    return [block for it in shown for block in _values(results, rows[rows["dimension"] == it], it, person)]


def _values(results: Results, rows: pd.DataFrame, dimension: str, person: str) -> list[Block]:
    if rows["level"].nunique() < (1 if dimension in ("all", "cohort") else 2):
        return []
    dimension = dimension.replace("_", " ")
    table = rows[rows["days"] == 90].set_index("level")
    table = table[["customers", "is_new"]].assign(second_order_rate=table["forecast_second_order_rate"])
    table["std_error"] = rows[rows["days"] == 365].set_index("level")["std_error"]
    table = table.join(
        rows.pivot(index="level", columns="days", values="forecast_revenue").rename(columns=str)
    ).reset_index()
    by_size = table.sort_values(["customers", "level"], ascending=[False, True]).head(MOST_LEVELS)
    table = table.sort_values("level").tail(12) if dimension == "cohort" else by_size
    title, new = f"New {person}s by {dimension}", table[table["is_new"]].dropna(subset="365")
    if len(new) and dimension in ("all", "cohort"):
        mean = new["365"] @ new["customers"] / new["customers"].sum()
        who = f"{person} of the latest cohorts" if dimension == "cohort" else person
        title = f"A {who} brings {results.money(mean)} in their first year"
    elif len(new):
        low, high = (new.loc[place] for place in (new["365"].idxmin(), new["365"].idxmax()))
        title = f"{person.title()}s' first-year revenue does not clearly differ by {dimension}"
        # The two ends of several groups lie further apart by chance than any given pair.
        if high["365"] - low["365"] > 3 * math.hypot(high["std_error"], low["std_error"]):
            ends = (f'{results.money(it["365"])} for "{it["level"]}"' for it in (low, high))
            title = f"By {dimension}, a {person}'s first-year revenue runs from {' to '.join(ends)}"
    columns = {"level": (dimension[0].upper() + dimension[1:], ""), "customers": (f"{person.title()}s", "count")}
    columns |= {str(days): (f"{days} days", "money") for days in (30, 90, 180, 365)}
    columns["second_order_rate"] = (f"{'Bought again' if person == 'buyer' else 'Renewed'} in 90 days", "percent")
    caption = "Net revenue a customer, and the share who came back: actual so far, plus the forecast for the rest."
    if not table["is_new"].all():
        caption += f" Cohorts up to {table.loc[~table['is_new'], 'level'].max()} hold customers from before the data."
    return [grid(title, table, columns, caption)]


def _backtest(results: Results, rows: pd.DataFrame, person: str) -> list[Block]:
    rows = rows[(rows["horizon_months"] == 3) & (rows["actual_cohort_revenue"] > 0)].sort_values("observation_end")
    if len(rows) < 2:
        return []
    month, expected, actual = rows["observation_end"], rows["expected_cohort_revenue"], rows["actual_cohort_revenue"]
    figure = go.Figure(go.Scatter(x=month, y=actual, name="Actual", line_color=INK))
    figure.add_scatter(x=month, y=expected, name="Forecast", line_color=BLUE)
    figure.update_layout(
        xaxis_title="Cohort", yaxis_title=in_currency("Revenue a customer", results.currency), yaxis_rangemode="tozero"
    )
    error = (expected - actual).abs().sum() / actual.sum()
    title = f"Forecasts of a new {person}'s first three months were off by {error:.0%}"
    return [Chart(title, figure, "The month of joining and the next two, forecast before the first of them came.")]


def _triangles(results: Results, rows: pd.DataFrame, values: pd.DataFrame, person: str) -> list[Block]:
    rows = rows[rows["cohort"].isin(sorted(set(rows["cohort"]))[-MOST_COHORTS:]) & (rows["months_since_first"] <= 24)]
    # Customers from before the data would flatter the titles, so their cohorts count only if there are no others.
    older = values.loc[(values["dimension"] == "cohort") & ~values["is_new"], "level"]
    new = rows[~rows["cohort"].dt.strftime("%Y-%m").isin(older)]
    new = new if new["months_since_first"].any() else rows
    if not (month := min(max(new["months_since_first"], default=0), 6)):
        return []
    then = new[new["months_since_first"] == month].sort_values("cohort").tail(12)

    def mean(column: str) -> float:
        return then[column] @ then["customers"] / then["customers"].sum()

    def heatmap(cells: pd.DataFrame, column: str, unit: str, style: str) -> go.Figure:
        wide = cells.pivot(index="cohort", columns="months_since_first", values=column)
        scale = {"title": {"text": unit, "side": "right"}, "tickformat": style}
        figure = go.Figure(
            go.Heatmap(z=wide, x=wide.columns, y=wide.index.strftime("%Y-%m"), colorbar=scale, zhoverformat=style)
        )
        return figure.update_layout(
            xaxis_title="Months since joining", yaxis={"title": "Cohort", "type": "category", "autorange": "reversed"}
        )

    doing = "buying" if person == "buyer" else "subscribed"
    retention = heatmap(rows[rows["months_since_first"] > 0], "retention", f"Share {doing}", ".0%")
    charts: list[Block] = [
        Chart(f"In month {month}, {mean('retention'):.0%} of recent {person}s are {doing}", retention)
    ]
    if rows["cumulative_revenue"].notna().any():
        value = heatmap(rows, "cumulative_revenue", in_currency("Revenue so far", results.currency), ",.0f")
        charts.append(
            Chart(f"By the end of month {month}, each has brought {results.money(mean('cumulative_revenue'))}", value)
        )
    return charts


def _textbook(results: Results, rows: pd.DataFrame, person: str) -> list[Block]:
    if rows["clv_textbook"].isna().all():
        return []
    rows = rows.sort_values("cohort")  # `all` comes last
    columns = {
        "cohort": ("Cohort", ""),
        "average_order": ("Average order", "money"),
        "purchase_frequency": ("Frequency", "number"),
        "churn_rate": ("Churn", "percent"),
        "clv_textbook": ("Textbook CLV", "money"),
        "value_to_date": ("Value so far", "money"),
        "clv": ("Predicted CLV", "money"),
    }
    weakness = {
        "buyer": "Its churn is the share who have not bought again, so it grows with the length of the log, and is low "
        "for cohorts that have had no time to return.",
        "subscriber": "It holds one monthly churn rate for ever, though those who stay grow less likely to leave.",
    }
    said = (
        f"The textbook CLV is average order times frequency, over churn, times margin. {weakness[person]} "
        f"The predicted CLV is the discounted {basis(results)} of the next "
        f"{results.project.value.horizon_months} months, "
        "customer by customer. Budget by that."
    )
    everyone = rows.iloc[-1]
    title = f"The textbook formula makes a {person} worth {results.money(everyone['clv_textbook'])}"
    if pd.notna(everyone["clv"]):
        past, coming = (results.money(everyone[name]) for name in ("value_to_date", "clv"))
        title += f"; the mean {basis(results)} so far is {past}, with {coming} to come"
    caption = "The means include those who have left. Every cohort is in `historical_clv`."
    spread = rows.iloc[: -1 if len(rows) > 2 else 0].iloc[:: -max(len(rows) // 6, 1)].iloc[::-1]
    return [Text(said), grid(title, pd.concat([rows.tail(1), spread]), columns, caption)]
