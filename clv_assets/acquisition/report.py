"""The report's section on prospects."""

import pandas as pd
import plotly.graph_objects as go

from clv_assets.acquisition.funnel import ADVOCACY, REPEAT
from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Chart, Grid, Headline, Section, Text
from clv_assets.models.selection import MILLS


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
        blocks += [_conversion(results), *_value(results), _best(results)]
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
    return [Chart(title, figure), Grid("The funnel", funnel[list(columns)].rename(columns=columns), formats)]


def _conversion(results: Results) -> Grid:
    rows = results.df(
        """SELECT parameter AS "Feature", exp(estimate) AS "Odds ratio", exp(ci_low) AS "Low", exp(ci_high) AS "High"
        FROM model_parameters WHERE model = 'acquisition_logistic' AND parameter <> 'intercept'
        ORDER BY abs(estimate / std_error) DESC"""
    )
    caption = "What one more unit, or that level, multiplies the odds by, with its 95% interval. Surest first."
    return Grid("What goes with converting", rows, dict.fromkeys(rows.columns[1:], "number"), caption)


def _value(results: Results) -> list[Block]:
    corrected, plain = (_parameters(results, it) for it in ("acquisition_value", "acquisition_value_uncorrected"))
    if corrected.empty:
        return []
    ratio = corrected.loc[MILLS]
    finding = "There is no clear sign of selection: the two fits say much the same."
    if ratio["ci_low"] > 0 or ratio["ci_high"] < 0:
        finding = (
            "Whatever unrecorded thing makes a prospect convert also goes with a "
            f"{'higher' if ratio['estimate'] > 0 else 'lower'} "
            "value, so the uncorrected fit misjudges the features."
        )
    columns = {"Corrected": corrected["estimate"], "Its standard error": corrected["std_error"]}
    columns |= {"Uncorrected": plain["estimate"], "Its standard error ": plain["std_error"]}
    rows = pd.DataFrame(columns, corrected.index).rename_axis("Feature").reset_index()
    assert results.project.prospects
    return [
        Text(
            "Value is seen only for those who converted, who are not like the rest. Heckman's two steps "
            f"allow for that. {finding}"
        ),
        Grid(
            f"Effects on {results.project.prospects.value}",
            rows,
            dict.fromkeys(columns, "number"),
            "A level is set against the one that is not listed.",
        ),
    ]


def _best(results: Results) -> Grid:
    rows = results.df(
        """SELECT prospect_id AS "Prospect", p_convert AS "Chance of converting",
            value_if_converted AS "Value if they do", expected_value AS "Expected value"
        FROM prospect_scores WHERE converted IS NOT TRUE ORDER BY rank LIMIT 10"""
    ).dropna(axis=1, how="all")
    formats = dict.fromkeys(rows.columns[2:], "number") | {"Chance of converting": "percent"}
    return Grid("The best prospects who have not converted", rows, formats, "All are ranked in `prospect_scores`.")
