"""Customer equity and the value of the firm."""

import pandas as pd

from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Chart, Headline, Panels, Text, in_currency
from clv_assets.valuation.report.common import PEOPLE, bars, basis, grid, with_amounts

STEPS = {
    "customer_equity": "Customer equity",
    "fixed_costs": "Fixed costs",
    "tax": "Tax",
    "terminal_value": "Terminal value",
    "net_cash": "Net cash",
    "firm_value": "The firm",
}
DRIVERS = {
    "retention": "Retention, by 5% of itself",
    "new_customers": "New customers, by 10%",
    "acquisition_cost": "Acquisition cost, by 10%",
    "margin": "Margin, by 10% of itself",
    "discount_rate": "Discount rate, by 2 points",
}


def headlines(results: Results) -> list[Headline]:
    equity, firm = results.df("SELECT * FROM customer_equity").set_index("component"), _firm(results)
    found = []
    if "future" in equity.index and equity.loc["future", "value"]:
        parts = ", ".join(f"{results.money(it.value)} from {it.part.lower()}" for it in _parts(results).itertuples())
        total = results.money(equity.loc["total", "value"])
        found.append(Headline("Customer equity", total, f"Discounted {basis(results)}: {parts}.", order=62))
    if "firm_value" in firm:
        detail = f"{results.money(firm['terminal_value'])} of it lies beyond the forecast, as the terminal value."
        found.append(Headline("The firm", results.money(firm["firm_value"]), detail, order=66))
    return found


def blocks(results: Results) -> list[Block]:
    if not results.has("equity_breakdown"):
        return []
    parts: list[Block] = [*headlines(results), Text(_terms(results)), _table(results)]
    if (breakdown := _breakdown(results)).figures:
        parts.append(breakdown)
    firm = _firm(results)
    if "break_even_margin" in firm:
        needed = firm["break_even_margin"]
        parts.append(
            Text(f"Without a `margin` the firm is not valued. It covers its costs at a margin of {needed:.1%}.")
        )
    return [*parts, *(_valuation(results, firm) if "firm_value" in firm else [])]


def _parts(results: Results) -> pd.DataFrame:
    """Today's customers and those to come, by business where there are two."""
    rows = results.df("FROM equity_breakdown WHERE dimension = 'business' ORDER BY component, level DESC")
    who = rows["level"].map(PEOPLE) + "s" if len(with_amounts(results)) > 1 else pd.Series("customers", rows.index)
    return rows.assign(part=("Today's " + who).where(rows["component"] == "existing", who.str.title() + " to come"))


def _table(results: Results) -> Block:
    rows, total = _parts(results), results.df("FROM customer_equity WHERE component = 'total'").assign(part="Total")
    today, whole = rows["value"][rows["component"] == "existing"].sum(), total["value"].item()
    title = f"Today's customers hold {today / whole:.0%} of the equity" if whole > 0 else "The equity is not above 0"
    if whole < today - 0.01:
        title = f"The customers to come cost {results.money(today - whole)} more than they bring within the horizon"
    columns = {"part": ("Part", ""), "customers": ("Customers", "count"), "value": ("Value", "money")}
    return grid(title, pd.concat([rows, total]), columns)


def _firm(results: Results) -> pd.Series:
    if not results.has("firm_valuation"):
        return pd.Series(dtype=float)
    return results.df("SELECT * FROM firm_valuation").set_index("metric")["value"]


def _terms(results: Results) -> str:
    terms = results.project.value
    said = (
        f"This is the {basis(results)} from the next {terms.horizon_months} months, discounted at "
        f"{terms.annual_discount_rate:.1%} a year."
    )
    if not results.value("SELECT customers FROM customer_equity WHERE component = 'future'"):
        return f"{said} No new customers are forecast, so it is the value of today's alone."
    if not terms.margin:
        return f"{said} No `margin` is set, so the cost of winning customers is not taken off."
    if not (cost := results.value("SELECT sum(acquisition_cost * discount_factor) FROM equity_by_month")):
        return f"{said} Customers to come count as free to win: set `acquisition_cost` to take their cost off."
    return f"{said} Winning the customers to come costs {results.money(cost)}, which is taken off."


def _breakdown(results: Results) -> Panels:
    rows = results.df("SELECT * FROM equity_breakdown")
    yearly = (rows["dimension"] == "cohort") & rows["level"].str.match(r"\d")
    rows["level"] = rows["level"].where(~yearly, rows["level"].str[:4])
    figures, titles = {}, {"cohort": "By year of joining", "segment": "By segment", "channel": "By channel"}
    title, best = "Some groups take away from the equity", 0.0
    for dimension, name in titles.items():
        values = rows[rows["dimension"] == dimension].pivot_table("value", "level", "component", "sum", fill_value=0)
        values = values.loc[values.sum(axis=1).abs().nlargest(12).index]
        named = values[~values.index.str.startswith("(")].sum(axis=1)
        if len(named) > 1:
            total = rows.loc[rows["dimension"] == dimension, "value"].sum()
            if best < named.max() <= total:
                best = named.max()
                title = f'{name}, "{named.idxmax()}" holds {best / total:.0%} of the equity'
            values = values.sort_index() if dimension == "cohort" else values
            series = {
                label: values[it] for it, label in (("existing", "Today's"), ("future", "To come")) if it in values
            }
            figures[name] = bars(values.index, series, in_currency("Value", results.currency), "relative")
    caption = "Those who join late bear their whole cost, with few months of the horizon left."
    return Panels(title, figures, caption if (rows["component"] == "future").any() else "")


def _valuation(results: Results, firm: pd.Series) -> list[Block]:
    steps = firm[list(STEPS)].rename(STEPS).reset_index()
    caption = (
        "The terminal value repeats the forecast's last year after tax for ever, growing "
        f"{firm['terminal_growth']:.1%} "
        "a year. It is nil if that year makes a loss."
    )
    equity, whole = (results.money(firm[name]) for name in ("customer_equity", "firm_value"))
    title = f"Customer equity of {equity} makes the firm worth {whole}"
    moves = results.df("SELECT driver, change > 0 AS up, firm_value_change FROM valuation_sensitivity")
    moves = moves.pivot(index="driver", columns="up", values="firm_value_change")
    moves = moves.loc[moves.abs().max(axis=1).sort_values(ascending=False).index].rename(DRIVERS)
    figure = bars(
        moves.index,
        {"Higher": moves[True], "Lower": moves[False]},
        in_currency("Change in the firm's value", results.currency),
        "relative",
    )
    return [
        grid(title, steps, {"metric": ("Step", ""), "value": ("Present value", "money")}, caption),
        Chart(f"Of these changes, {moves.index[0].split(',')[0].lower()} moves the firm's value most", figure),
    ]
