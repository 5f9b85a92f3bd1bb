"""The charts of the report's part on subscribers."""

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.charts import ratios
from clv_assets.core.results import Results
from clv_assets.core.sections import BAND, Chart
from clv_assets.models.subscriptions.cox import LEAST_P_VALUE
from clv_assets.subscriptions.contracts import SQL
from clv_assets.subscriptions.curves import EXTRAPOLATED, OBSERVED, SBG
from clv_assets.subscriptions.drivers import PUBLISHED

_CURVE_AXES = {
    "xaxis": {"title": "Months since joining"},
    "yaxis": {"title": "Share still subscribed", "tickformat": ".0%", "range": [0, 1.02]},
}


def survival(results: Results) -> Chart:
    curves = results.df("FROM survival_curves WHERE starts_with(curve, $name) ORDER BY months", name=OBSERVED)
    seen = curves[(curves["curve"] == OBSERVED) & (curves["segment"] == "all")]
    figure = go.Figure(layout=_CURVE_AXES)
    _step(figure, seen, "Observed")
    band = {"line": {"width": 0, "shape": "hv"}, "mode": "lines", "showlegend": False, "hoverinfo": "skip"}
    projections = {EXTRAPOLATED: ("Extrapolated", "dash"), SBG: ("Shifted beta-geometric", "dot")}
    for curve, (name, dash) in projections.items():
        if len(rows := curves[curves["curve"] == curve]):
            name += "" if (segment := rows["segment"].iloc[0]) == "all" else f" ({segment})"
            figure.add_scatter(x=rows["months"], y=rows["survival"], name=name, mode="lines", line={"dash": dash})
    figure.add_scatter(x=seen["months"], y=seen["ci_low"], **band)
    figure.add_scatter(x=seen["months"], y=seen["ci_high"], fill="tonexty", fillcolor=BAND, **band)
    point = seen[seen["months"] <= 12].iloc[-1]
    title = f"{point['survival']:.0%} of subscribers stay beyond month {point['months']:.0f}"
    caption = f"Kaplan-Meier, with its 95% interval. After month {seen['months'].max():.0f} the curves are fitted."
    return Chart(title, figure, caption)


def by_attribute(results: Results) -> Iterator[Chart]:
    strongest = "SELECT attribute FROM subscription_log_rank WHERE p_value < 0.01 ORDER BY p_value, chi_square DESC"
    for rank, name in enumerate(results.df(f"{strongest} LIMIT 2")["attribute"]):
        query = "FROM survival_curves WHERE curve = $curve AND starts_with(segment, $name) ORDER BY segment, months"
        figure = go.Figure(layout=_CURVE_AXES)
        for segment, rows in results.df(query, curve=OBSERVED, name=f"{name} = ").groupby("segment"):
            _step(figure, rows, str(segment).removeprefix(f"{name} = "))
        title = f"Retention {'also differs' if rank else 'differs most clearly'} by {name}"
        yield Chart(title, figure, "Kaplan-Meier curves. A log-rank test gives p below 0.01.")


def clearest_ratios(results: Results, model: str) -> pd.DataFrame:
    return results.df(SQL / "report_ratios.sql", model=model, least_p_value=LEAST_P_VALUE)


def hazard_ratios(results: Results) -> Iterator[Chart]:
    if not len(rows := clearest_ratios(results, "cox")):
        return
    top, labels = rows.iloc[0], rows["term"] + rows["drifts"].map({True: " *", False: ""})
    figure = ratios(rows.set_index(labels).sort_values("ratio", ascending=False), "Hazard ratio: above 1, more leave")
    caption = (
        "Cox regression: each level against the attribute's commonest, and each number for one unit more, other things "
        "equal. These are associations, not causes." + " * The ratio changes with tenure." * bool(rows["drifts"].any())
    )
    change = f"{abs(top['ratio'] - 1):.0%} {'higher' if top['ratio'] > 1 else 'lower'}"
    who = f"Where {top['term']}" if " = " in top["term"] else f"With each unit of {top['term']}"
    yield Chart(f"{who}, the rate of leaving is {change}", figure, caption)


def backtests(results: Results) -> Chart:
    query = "FROM subscription_backtests WHERE model = $model AND horizon_months = 1 ORDER BY observation_end"
    rows = results.df(query, model=PUBLISHED)
    figure = go.Figure(layout={"xaxis": {"title": "Month"}, "yaxis": {"title": "Leavers", "rangemode": "tozero"}})
    for column, name in (("actual_leavers", "Left"), ("expected_leavers", "Forecast as the month began")):
        figure.add_scatter(x=rows["observation_end"], y=rows[column], name=name, mode="lines+markers")
    expected, actual = rows["expected_leavers"].sum(), rows["actual_leavers"].sum()
    return Chart(f"Month by month, {expected:,.0f} were forecast to leave and {actual:,.0f} did", figure)


def _step(figure: go.Figure, rows: pd.DataFrame, name: str) -> None:
    figure.add_scatter(x=rows["months"], y=rows["survival"], name=name, mode="lines", line_shape="hv")
