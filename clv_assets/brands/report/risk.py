"""Who is about to leave the brand, who has, and how far those forecasts can be trusted."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import ndtr

from clv_assets.brands.features import BASKET_SHARE
from clv_assets.brands.report.words import months, segment_names, settings
from clv_assets.brands.value import PLAIN, PUBLISHED, track_record
from clv_assets.brands.visits import COVARIATE, SQL
from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, GREY, ORANGE, Block, Chart, Grid, Headline, Text

LISTED = 15
TERMS = {
    "log_target_days_longer": "Buys the brand twice as often",
    "log_other_days_longer": "Buys rivals twice as often",
    "log_competing_days_longer": "Buys competing categories twice as often",
    "log_shopping_days_longer": "Shops twice as often",
    "log_periods_known": "Known for twice as long",
    "away": "Not seen last month",
}


def headline(results: Results) -> Headline:
    totals = "SELECT count(*), coalesce(sum(p_churn), 0), sum(value_at_risk) FROM brand_scores WHERE status = 'active'"
    active, leaving, at_risk = results.df(totals).iloc[0]
    detail = (
        f"of its {active:,.0f} active buyers are expected to lapse within {months(settings(results).horizon_months)}."
    )
    if pd.isna(at_risk):
        return Headline("Leaving the brand", f"{leaving:,.0f}", detail, order=45)
    kind = "margin" if results.project.value.margin else "revenue"
    return Headline(f"Brand {kind} at risk", results.money(at_risk), f"{leaving:,.0f} {detail}", order=45)


def blocks(results: Results) -> list[Block]:
    brand = settings(results)
    meaning = (
        f"The brand is {', '.join(brand.target)} in {', '.join(brand.categories)}. A buyer has lapsed after shopping "
        f"without it in {months(brand.churn_after_months)}. A month with no shopping at all does not count."
    )
    parts = (_at_risk, _value_record, _alive, _win_back, _thresholds, _track_record, _calibration, _hazards)
    return [Text(meaning), *(block for part in parts if (block := part(results)))]


def _at_risk(results: Results) -> Grid | None:
    rows = results.df(SQL / "report_at_risk.sql", listed=LISTED).dropna(axis="columns", how="all")
    if rows.empty:
        return None
    formats = {"chance_of_lapsing": "percent", "value_if_retained": "money", "value_at_risk": "money"}
    caption = (
        f"Value at risk is the customer's value to the brand over {months(results.project.value.horizon_months)} if "
        "they stay, times the chance that they lapse. It is exposure, not an expected loss: some who lapse come back. "
        "`brand_scores` ranks everyone."
    )
    title = f"These {len(rows)} buyers are the likeliest to lapse"
    if "value_at_risk" in rows:
        title = f"These {len(rows)} buyers have the most value at risk: {results.money(rows['value_at_risk'].sum())}"
    return Grid(title, rows.assign(segment=rows["segment"].map(segment_names(results))), formats, caption)


def _value_record(results: Results) -> Text | None:
    if not results.has("backtest_metrics"):
        return None
    query = "FROM backtest_metrics WHERE model = $model AND metric = 'revenue_total_error'"
    errors, plain = (results.df(query, model=model)["value"] for model in (PUBLISHED, PLAIN))
    if not errors.count():
        return None
    return Text(f"{track_record(errors)} Without season and drift, the error would have averaged {plain.mean():+.0%}.")


def _alive(results: Results) -> Grid:
    cells = results.df("SELECT customers FROM brand_alive ORDER BY brand_alive DESC, shop_alive DESC").to_numpy()
    rows = pd.DataFrame(cells.reshape(2, 2), columns=["still_in_the_shop", "gone_from_the_shop"])
    rows.insert(0, "the_brand's_buyers", ["Have not lapsed", "Have lapsed"])
    title = f"{rows['still_in_the_shop'][1]:,} have left the brand but still shop here"
    gone = f"Gone is not seen for {months(settings(results).churn_after_months)}."
    return Grid(title, rows, caption=f"{gone} Those who went without lapsing may buy the brand elsewhere.")


def _win_back(results: Results) -> Grid | None:
    rows = results.df(SQL / "report_win_back.sql", listed=LISTED // 3)
    if rows.empty:
        return None
    title = f"Win back these {len(rows)} buyers first"
    if worth := rows["value_if_won_back"].sum():
        title += f": they would be worth {results.money(worth)}"
    return Grid(title, rows, {"value_if_won_back": "money"}, "Already lapsed or gone, so not counted as at risk.")


def _thresholds(results: Results) -> Chart | None:
    rows = results.df("FROM brand_churn_thresholds WHERE followed_3m > 0 ORDER BY months_without_brand")
    if rows.empty:
        return None
    chosen = rows["months_without_brand"] == settings(results).churn_after_months
    bars = go.Bar(
        x=rows["months_without_brand"],
        y=rows["came_back_3m_share"],
        customdata=rows["followed_3m"],
        marker_color=np.where(chosen, ORANGE, BLUE).tolist(),
        hovertemplate="%{y:.0%} of %{customdata:,}<extra></extra>",
    )
    axes = {"xaxis": {"title": "Months of shopping without the brand", "dtick": 1}}
    figure = go.Figure(bars, axes | {"yaxis": {"title": "Back within 3 months", "tickformat": ".0%"}})
    gap, share = rows[["months_without_brand", "came_back_3m_share"]].iloc[-1]
    title = f"After a gap of {months(int(gap))}, {share:.0%} were back within 3 months"
    if chosen.any():
        title = f"{rows.loc[chosen, 'came_back_3m_share'].item():.0%} of those called lapsed were back within 3 months"
    return Chart(title, figure, "A higher `churn_after_months` gives fewer false alarms, and gives them later.")


def _track_record(results: Results) -> Grid | None:
    if not results.has("brand_churn_backtest"):
        return None
    rows = results.df(SQL / "report_churn_record.sql")
    caption = (
        f"Means over {rows.pop('dates').max()} past month starts, each fitted to the days before it. "
        "Lower log loss and higher AUC are better."
    )
    auc = rows["auc"][0]
    title = "Too few lapsed to test the ranking"
    if pd.notna(auc):
        title = f"A buyer who lapsed had the higher forecast in {auc:.0%} of pairs with one who stayed"
    return Grid(title, rows.rename(columns={"auc": "AUC"}), caption=caption)


def _calibration(results: Results) -> Chart | None:
    if not results.has("brand_churn_backtest"):
        return None
    rows = results.df(SQL / "report_calibration.sql")
    top = rows[["forecast", "actual"]].max(axis=None)
    traces = [
        go.Scatter(
            x=[0, top], y=[0, top], mode="lines", name="A perfect forecast", line={"color": GREY, "dash": "dot"}
        ),
        go.Scatter(
            x=rows["forecast"], y=rows["actual"], mode="lines+markers", name="A tenth of the buyers", line_color=BLUE
        ),
    ]
    axes = {
        "xaxis": {"title": "Forecast chance", "tickformat": ".0%"},
        "yaxis": {"title": "Lapsed", "tickformat": ".0%"},
    }
    title = (
        f"{rows['actual'].iloc[-1]:.0%} of the riskiest tenth lapsed, and {rows['actual'].iloc[0]:.0%} of the safest"
    )
    return Chart(title, go.Figure(traces, axes))


def _hazards(results: Results) -> Grid | None:
    rows = results.df("FROM model_parameters WHERE model = 'brand_churn_cox' ORDER BY abs(estimate) / std_error DESC")
    term = rows["parameter"].astype("string")
    # Among a dozen terms, one would pass at 5% by luck.
    clear = 2 * ndtr(-(rows["estimate"] / rows["std_error"]).abs()) * len(rows) < 0.05
    shown = clear | term.str.removeprefix(BASKET_SHARE).isin(settings(results).signal_categories)
    if not shown.any():
        return None
    step = np.select(
        [term.str.startswith("log_").astype(bool), term.str.startswith(BASKET_SHARE).astype(bool)], [np.log(2), 0.1], 1
    )
    label = term.replace(TERMS).str.replace(BASKET_SHARE, "In 10% more of their baskets: ").str.removeprefix(COVARIATE)
    ratios = np.exp(rows[["estimate", "ci_low", "ci_high"]].mul(step, axis=0)).set_axis(
        ["hazard_ratio", "from", "to"], axis=1
    )
    caption = (
        "Cox regression, other things equal, with 95% intervals. Above 1, buyers lapse sooner. Shown are the clear "
        "links and your `signal_categories`. A link need not be a cause."
    )
    table, change = pd.concat([label.rename("buyer"), ratios], axis=1), ratios["hazard_ratio"][0] - 1
    title = "Nothing clearly goes with leaving"
    if clear[0]:
        title = f'With "{label[0]}", the rate of lapsing is {abs(change):.0%} {"higher" if change > 0 else "lower"}'
    return Grid(title, table[shown], caption=caption)
