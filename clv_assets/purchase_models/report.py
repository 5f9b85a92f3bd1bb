"""The report's folded section on how well the purchase models fit."""

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, INK, Block, Chart, Grid, Section, Text

LABELS = {
    "bg_nbd": "BG/NBD",
    "mbg_nbd": "MBG/NBD",
    "mbg_cnbd_k": "MBG/CNBD-k",
    "pareto_nbd": "Pareto/NBD",
    "bg_bb": "BG/BB",
    "gamma_gamma": "Gamma-Gamma",
}


def sections(results: Results) -> list[Section]:
    if not results.has("model_repeat_counts"):
        return []
    order = "model IN ('bg_bb', 'gamma_gamma'), round(log_likelihood, 3) DESC, model DESC"
    fits = results.df(f"SELECT * FROM model_fits WHERE model IN $names ORDER BY {order}", names=list(LABELS))
    fits = fits.set_index("model")
    shown = "bg_bb" if "bg_bb" in fits.index else fits.index[0]
    why = "you set a period" if shown == "bg_bb" else "it has the best likelihood"
    blocks: list[Block] = [
        Text(
            "These are the plain purchase models, before the published forecast corrects them for seasons and drift. "
            f"Charts of one model show {LABELS[shown]}, because {why}."
        ),
        _repeat_counts(_rows(results, "model_repeat_counts", shown)),
    ]
    if results.has("model_tracking"):
        weeks = results.df("SELECT * FROM model_tracking ORDER BY model, week_end")
        blocks += [*_tracking(weeks), _holdout(results.df("SELECT * FROM model_holdout ORDER BY model, frequency"))]
    blocks += [
        *_matrices(_rows(results, "model_matrices", shown)),
        *_path(_rows(results, "model_customer_path", shown)),
    ]
    findings = results.df("SELECT note FROM notes WHERE topic IN ('purchase_models', 'bg_nbd', 'gamma_gamma')")
    blocks += [Text(note) for note in findings["note"]]
    return [Section("How well the purchase models fit", [*blocks, *_estimates(results, fits)], order=90, folded=True)]


def _rows(results: Results, table: str, model: str) -> pd.DataFrame:
    return results.df(f"SELECT * FROM {table} WHERE model = $model ORDER BY 2, 3", model=model)


def _figure(traces: list, x: str, y: str, **layout: object) -> go.Figure:
    return go.Figure(traces).update_layout(xaxis_title=x, yaxis_title=y, **layout)


def _counts(frequency: pd.Series) -> list[str]:
    return [f"{count}+" if count == 7 else str(count) for count in frequency]


def _repeat_counts(rows: pd.DataFrame) -> Chart:
    actual, expected, counts = rows["actual_customers"], rows["expected_customers"], _counts(rows["frequency"])
    traces = [
        go.Bar(x=counts, y=actual, name="Actual", marker_color=INK),
        go.Bar(x=counts, y=expected.round(), name="Expected", marker_color=BLUE),
    ]
    match = 1 - (actual - expected).abs().sum() / 2 / actual.sum()
    figure = _figure(traces, "Repeat purchases", "Customers", xaxis_type="category", barmode="group")
    return Chart(f"Actual and expected numbers of repeat purchases overlap by {match:.0%}", figure)


def _lines(rows: pd.DataFrame, x: str, actual: str, expected: str) -> list[go.Scatter]:
    models = dict(list(rows.groupby("model")))
    first = next(iter(models.values()))
    lines = [
        go.Scatter(x=it[x], y=it[expected].round(2), name=LABELS[name], mode="lines") for name, it in models.items()
    ]
    return [*lines, go.Scatter(x=first[x], y=first[actual].round(2), name="Actual", mode="lines", line_color=INK)]


def _tracking(weeks: pd.DataFrame) -> list[Chart]:
    held_out = weeks[weeks["holdout"]].groupby("model")[["actual_purchases", "expected_purchases"]].sum()
    actual, expected = held_out["actual_purchases"].iloc[0], held_out["expected_purchases"]
    miss = (weeks["expected_purchases"] - weeks["actual_purchases"]).abs().sum() / weeks["actual_purchases"].sum()
    titles = {
        "cumulative": f"The holdout had {actual:,.0f} repeat purchases; from joining dates alone the models expected "
        f"{expected.min():,.0f} to {expected.max():,.0f}",
        "purchases": f"Week by week they miss by {miss:.0%} on average",
    }
    split, charts = weeks["week_end"][~weeks["holdout"]].max(), []
    for (column, title), axis in zip(
        titles.items(), ("Repeat purchases so far", "Repeat purchases a week"), strict=True
    ):
        figure = _figure(_lines(weeks, "week_end", f"actual_{column}", f"expected_{column}"), "Week ending", axis)
        figure.add_shape(type="line", x0=split, x1=split, y0=0, y1=1, yref="paper", line={"dash": "dot", "width": 1})
        caption = f"Fitted up to {split:%Y-%m-%d} (dotted), for the customers who had joined by then."
        charts.append(Chart(title, figure, caption))
    return charts


def _holdout(rows: pd.DataFrame) -> Chart:
    miss = ((rows["expected_purchases"] - rows["actual_purchases"]).abs() * rows["customers"]).groupby(rows["model"])
    traces = _lines(rows.assign(label=_counts(rows["frequency"])), "label", "actual_purchases", "expected_purchases")
    figure = _figure(traces, "Repeat purchases before the holdout", "Mean purchases in it", xaxis_type="category")
    return Chart(f"By past frequency, {LABELS[miss.sum().idxmin()]} came closest to the holdout", figure)


def _matrices(cells: pd.DataFrame) -> list[Chart]:
    alive, purchases = cells["p_alive"], cells["expected_purchases_12m"]
    titles = {
        "p_alive": (f"History alone moves P(alive) between {alive.min():.0%} and {alive.max():.0%}", "P(alive)"),
        "expected_purchases_12m": (
            f"It moves next year's expected purchases between {purchases.min():.1f} and {purchases.max():.1f}",
            "Purchases",
        ),
    }
    charts = []
    for column, (title, unit) in titles.items():
        matrix = cells.pivot(index="recency_days", columns="frequency", values=column).round(3)
        heat = go.Heatmap(x=matrix.columns, y=matrix.index, z=matrix.to_numpy(), colorbar_title=unit)
        figure = _figure([heat], "Repeat purchases", "Days from first to last purchase")
        charts.append(Chart(title, figure, "For a customer as old as your oldest: the top row has just bought."))
    return charts


def _path(days: pd.DataFrame) -> list[Chart]:
    bought, last, charts = days[days["purchased"]], days.iloc[-1], []
    for column, axis, title in (
        ("p_alive", "P(alive)", f"One customer's P(alive) after {len(bought)} purchases is {last['p_alive']:.0%}"),
        (
            "expected_purchases_12m",
            "Purchases in the next year",
            f"The same customer is expected to make {last['expected_purchases_12m']:.1f} purchases next year",
        ),
    ):
        line = go.Scatter(x=days["day"], y=days[column].round(4), name=axis, mode="lines")
        marks = go.Scatter(x=bought["day"], y=bought[column].round(4), name="Purchase", mode="markers")
        charts.append(Chart(title, _figure([line, marks], "Day", axis, yaxis_rangemode="tozero")))
    return charts


def _estimates(results: Results, fits: pd.DataFrame) -> list[Grid]:
    likelihoods = fits.reset_index()[["model", "log_likelihood", "converged"]].replace({"model": LABELS})
    parameters = results.df(
        "SELECT * FROM model_parameters WHERE model IN $names ORDER BY model, rowid", names=list(LABELS)
    )
    return [
        Grid(
            "Fits to the whole history",
            likelihoods,
            {"log_likelihood": "number"},
            "Higher is better. BG/BB and Gamma-Gamma explain other data, so theirs compare with no other.",
        ),
        Grid(
            "Parameters, with 95% intervals",
            parameters.replace({"model": LABELS}).rename(columns={"ci_low": "low", "ci_high": "high"}),
            dict.fromkeys(["estimate", "std_error", "low", "high"], "number"),
            "Time is in days. A dash means that the data do not pin the parameter down.",
        ),
    ]
