"""The report's section on prospects."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from clv_assets.acquisition.funnel import ADVOCACY, REPEAT
from clv_assets.core.charts import ratios
from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Chart, Grid, Headline, Section
from clv_assets.models.estimator import Z_95
from clv_assets.models.selection import MILLS

MOST_FEATURES = 15


def headlines(results: Results) -> list[Headline]:
    if not results.has("acquisition_summary"):
        return []
    summary = _summary(results)
    detail = f"{summary['conversion_rate']:.0%} of those who have decided converted."
    if "held_out_auc" in summary:
        detail += f" On held-out prospects, the model of who converts has an AUC of {summary['held_out_auc']:.2f}."
    return [Headline("Prospects", f"{summary['prospects']:,.0f}", detail, order=80)]


def sections(results: Results) -> list[Section]:
    blocks: list[Block] = [*headlines(results)]
    if results.has("funnel"):
        blocks += _funnel(results.df("SELECT * FROM funnel ORDER BY position"))
    if results.has("prospect_scores"):
        blocks += [*_conversion(results), *_value(results), _best(results)]
    return [Section("Prospects", blocks, order=58)] if blocks else []


def _summary(results: Results) -> pd.Series:
    return results.df("SELECT * FROM acquisition_summary").set_index("metric")["value"]


def _parameters(results: Results, model: str) -> pd.DataFrame:
    return results.df("SELECT * FROM model_parameters WHERE model = $model", model=model).set_index("parameter")


def _funnel(funnel: pd.DataFrame) -> list[Block]:
    before_buying = funnel[~funnel["stage"].isin([REPEAT, ADVOCACY])]
    worst = before_buying.sort_values("drop_off", ascending=False, kind="stable").iloc[0]
    figure = go.Figure(go.Bar(y=funnel["stage"], x=funnel["people"], orientation="h"))
    figure.update_layout(xaxis_title="People who got this far", yaxis={"autorange": "reversed", "type": "category"})
    title = (
        f"The steepest drop before buying is from {worst['from_stage']} to {worst['stage']}: {worst['drop_off']:.0%}"
    )
    columns = {
        "stage": "Stage",
        "people": "People",
        "from_stage": "From",
        "conversion": "Conversion",
        "drop_off": "Drop-off",
    }
    formats = {"People": "count", "Conversion": "percent", "Drop-off": "percent"}
    overall = f"{before_buying['share_of_all'].iloc[-1]:.0%} of prospects reach {before_buying['stage'].iloc[-1]}"
    return [Chart(title, figure), Grid(overall, funnel[list(columns)].rename(columns=columns), formats)]


def _conversion(results: Results) -> list[Block]:
    rows = _parameters(results, "acquisition_logistic").drop("intercept")
    rows = rows[rows["ci_high"] - rows["ci_low"] < 20]  # a level where nobody converts would stretch the axis for ever
    if rows.empty:
        return []
    surest = (rows["estimate"] / rows["std_error"]).abs().nlargest(MOST_FEATURES)
    odds = np.exp(rows.loc[surest.index, ["ci_low", "estimate", "ci_high"]].clip(-700, 700))
    title = "No feature clearly goes with converting"
    if surest.iloc[0] > Z_95:
        title = (
            f"{surest.index[0]} is the clearest sign of who converts: it multiplies the odds by "
            f"{odds['estimate'].iloc[0]:.3g}"
        )
    figure = ratios(odds.rename(columns={"estimate": "ratio"}), "Odds ratio: above 1, more convert")
    return [
        Chart(title, figure, "For one unit more, or a level against the commonest, with 95% intervals. Clearest first.")
    ]


def _value(results: Results) -> list[Block]:
    corrected, plain = (_parameters(results, it) for it in ("acquisition_value", "acquisition_value_uncorrected"))
    if corrected.empty:
        return []
    ratio = corrected.loc[MILLS]
    assert results.project.prospects
    value = results.project.prospects.value
    title = f"There is no clear sign that selection distorts the model of {value}"
    if ratio["ci_low"] > 0 or ratio["ci_high"] < 0:
        direction = "higher" if ratio["estimate"] > 0 else "lower"
        title = f"What makes prospects convert, unrecorded, also goes with a {direction} {value}"
    columns = {"Corrected": corrected["estimate"], "Corrected standard error": corrected["std_error"]}
    columns |= {"Uncorrected": plain["estimate"], "Uncorrected standard error": plain["std_error"]}
    rows = pd.DataFrame(columns, corrected.index).rename_axis("Feature").reset_index()
    caption = (
        "Value is seen only for those who converted, who are not like the rest. Heckman's two steps correct each "
        "feature's effect for that. A level is set against the one that is not listed."
    )
    return [Grid(title, rows, dict.fromkeys(columns, "number"), caption)]


def _best(results: Results) -> Grid:
    rows = results.df(
        """SELECT prospect_id AS "Prospect", p_convert AS "Chance of converting",
            value_if_converted AS "Value if they do", expected_value AS "Expected value"
        FROM prospect_scores WHERE converted IS NOT TRUE ORDER BY rank LIMIT 10"""
    ).dropna(axis=1, how="all")
    chance = rows["Chance of converting"].mean() if len(rows) else 0
    title = f"The best prospects who have not converted have a chance of {chance:.0%} on average"
    formats = dict.fromkeys(rows.columns[2:], "number") | {"Chance of converting": "percent"}
    return Grid(title, rows, formats, "All are ranked in `prospect_scores`.")
