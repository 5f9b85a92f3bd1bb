"""The report's part on subscribers."""

from collections.abc import Iterator

import pandas as pd

from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Grid, Section, Text
from clv_assets.subscriptions import charts
from clv_assets.subscriptions.contracts import SQL
from clv_assets.subscriptions.headlines import NO_RECORD, summary_figures
from clv_assets.subscriptions.summary import POINTS


def sections(results: Results) -> list[Section]:
    if not results.has("subscription_summary"):
        return []
    found = [
        Section("Subscribers: retention and value", list(_retention(results)), order=40),
        Section("Subscribers: who leaves", list(_drivers(results)), order=41),
        Section("Subscribers: the classifiers and their inputs", list(_methods(results)), order=42, folded=True),
    ]
    return [section for section in found if section.blocks]


def _retention(results: Results) -> Iterator[Block]:
    figures, value = summary_figures(results), results.project.value
    yield charts.survival(results)
    text = (
        f"One constant retention fits that curve best at {figures['annual_retention']:.1%} a year. At a discount rate "
        f"of {value.annual_discount_rate:.0%} it makes a subscriber worth {figures['margin_multiple']:.2f} times their "
        f"yearly {'revenue' if value.margin is None else 'margin'}"
    )
    if "clv_perpetuity" not in figures:
        yield Text(f"{text}.")
    else:
        yield Text(
            f"{text}, or {results.money(figures['clv_perpetuity'])}. That rule of thumb runs for ever and treats "
            f"everyone alike. The lifetime value of {results.money(figures['total_clv'])} follows each active "
            f"subscriber from their own tenure for {value.horizon_months} months. Of it, "
            f"{results.money(figures['total_clv_extrapolated'])} is extrapolated, at tenures that nobody has reached."
        )
        yield from _most_valuable(results)
        yield from _retention_worth(results, figures)
    if results.has("subscription_backtests"):
        yield charts.backtests(results)
        formats = dict.fromkeys(["Error in leavers", "Error in revenue"], "percent") | {"AUC": "number"}
        caption = "Errors are absolute, as a share of what happened. The naive forecast is the last year's churn rate."
        rows = results.df(SQL / "report_track_record.sql").dropna(axis=1, how="all")
        title = "Nobody left within the backtests"
        if "Error in leavers" in rows:
            ours, naive = rows[rows["Months ahead"] == 1].set_index("Forecast")["Error in leavers"][
                ["published", "naive"]
            ]
            title = f"Next month's leavers were missed by {ours:.0%}, and by {naive:.0%} at last year's rate"
        yield Grid(title, rows, formats, caption)
    else:
        yield Text(f"These forecasts have not been backtested. {NO_RECORD}")


def _most_valuable(results: Results) -> Iterator[Block]:
    if len(rows := results.df(SQL / "report_most_valuable.sql")):
        formats = {"Months so far": "count", "A month": "money", "Leaves within 12 months": "percent", "CLV": "money"}
        title = f"The {len(rows)} most valuable subscribers are worth {results.money(rows['CLV'].sum())}"
        yield Grid(title, rows, formats, "Everyone is in the table `subscription_scores`.")


def _retention_worth(results: Results, figures: dict[str, float]) -> Iterator[Block]:
    measures = {"total_clv": "Added to active subscribers' value", "clv_perpetuity": "Added to one in perpetuity"}
    rows = pd.DataFrame({"Retention a year": [f"+{name.replace('_', ' ')}" for name in POINTS]})
    for metric, label in measures.items():
        rows[label] = [figures.get(f"{metric}_plus_{name}", float("nan")) - figures[metric] for name in POINTS]
    if pd.notna(one := rows[measures["total_clv"]].iloc[0]):
        caption = "Before the cost of winning it. A gain is missing where retention cannot rise that far."
        title = f"One more point of retention is worth {results.money(one)}"
        yield Grid(title, rows, dict.fromkeys(measures.values(), "money"), caption)


def _drivers(results: Results) -> Iterator[Block]:
    yield from charts.by_attribute(results)
    yield from charts.hazard_ratios(results)
    if results.has("subscription_rules"):
        rules = results.df(SQL / "report_rules.sql")
        title = f"From {rules['Have left'].iloc[0]:.0%} to {rules['Have left'].iloc[-1]:.0%} have left, by simple rules"
        yield Grid(title, rules, {"Subscribers": "count", "Have left": "percent"}, "The leaves of a decision tree.")
    if len(at_risk := results.df(SQL / "report_at_risk.sql")):
        formats = {"Leaves within 12 months": "percent", "Value at risk": "money"}
        title = f"These {len(at_risk)} have the most value at risk: {results.money(at_risk['Value at risk'].sum())}"
        yield Grid(title, at_risk, formats, "Everyone is in the table `subscription_scores`.")


def _methods(results: Results) -> Iterator[Block]:
    if results.has("subscription_classifiers"):
        if len(odds := charts.clearest_ratios(results, "logistic").drop(columns="drifts")):
            odds.columns = pd.Index(["Term", "Odds ratio", "From", "To"])
            caption = "Logistic regression, with 95% intervals. Above 1, more have left."
            title = f"The clearest sign of having left is {odds['Term'].iloc[0]}"
            yield Grid(title, odds, dict.fromkeys(odds.columns[1:], "number"), caption)
        compared = results.df(SQL / "report_classifiers.sql")
        caption = "Five-fold cross-validation. The propensity blends logistic regression, the forest and boosted trees."
        formats = {"AUC": "number", "Accuracy": "percent", "Log loss": "number"}
        auc = compared.set_index("Classifier")["AUC"]["churn propensity"]
        yield Grid(
            f"A leaver gets the higher propensity in {auc:.0%} of pairs with one who stayed", compared, formats, caption
        )
    left_out = results.df("SELECT attribute, reason FROM subscription_attributes WHERE NOT used ORDER BY ALL")
    if len(left_out):
        yield Grid("Columns left out of the models", left_out.set_axis(["Column", "Because"], axis=1))
