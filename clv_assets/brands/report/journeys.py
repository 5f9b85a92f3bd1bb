"""How buyers move between the segments, and how much of that is habit."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from clv_assets.brands.chain import AWAY
from clv_assets.brands.panel import SEGMENTS
from clv_assets.brands.report.words import months, segment_names, settings
from clv_assets.brands.visits import SQL
from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, COLOURS, GREY, Block, Chart, Grid, Text

MOVES_SHOWN = 4
ORDER = [*SEGMENTS, AWAY]
COLOUR = dict(zip(ORDER, COLOURS, strict=True))


def blocks(results: Results) -> list[Block]:
    brand = settings(results)
    meaning = f"Each customer has a segment in each period of {months(brand.window_months)}."
    if brand.segment_rule:
        meaning += " The project's `segment_rule` sets it."
    elif brand.competing_categories:
        meaning += f" “+ competing” means that they also bought {' or '.join(brand.competing_categories)}."
    if brand.steps_apart > 1:
        meaning += " Periods overlap, so a move leads to the next period that shares no day with the present one."
    parts = (_flow, _matrix, _habit, _track_record, _loyalty, _baskets)
    return [Text(meaning), *(block for part in parts if (block := part(results)))]


def _flow(results: Results) -> Chart:
    moves, names = results.df("FROM brand_flows"), segment_names(results)
    starts = sorted(moves["period_start"].unique(), reverse=True)[:: settings(results).steps_apart][:MOVES_SHOWN][::-1]
    moves = moves[moves["period_start"].isin(starts)]
    moves = moves.assign(from_segment=moves["from_segment"].where(moves["from_observed"], AWAY))
    source, target = ["period_start", "from_segment"], ["next_start", "to_segment"]
    links = moves.groupby([*source, *target], as_index=False)["customers"].sum()
    ends = [links.groupby(side)["customers"].sum().rename_axis(["start", "segment"]) for side in (source, target)]
    nodes = pd.concat(ends, axis=1).max(axis=1).rename("customers").reset_index()
    nodes = nodes.assign(place=nodes["segment"].map(ORDER.index)).sort_values(["start", "place"], ignore_index=True)
    number = pd.MultiIndex.from_frame(nodes[["start", "segment"]]).get_indexer
    column, dates = pd.factorize(nodes["start"])
    # Plotly would order the nodes to suit itself, differently in each period. Each gets its share and a gap.
    room = 0.8 * nodes["customers"] / nodes.groupby("start")["customers"].transform("sum")
    room += 0.2 / nodes.groupby("start")["customers"].transform("size")
    sankey = go.Sankey(
        arrangement="fixed",
        valueformat=",d",
        node={
            "x": np.clip(column / column.max(), 0.001, 0.999),
            "y": room.groupby(nodes["start"]).cumsum() - room / 2,
            "label": nodes["segment"].astype(str).where(nodes["segment"] != AWAY, ""),
            "customdata": nodes["segment"].map(names).tolist(),
            "color": nodes["segment"].map(COLOUR),
            "hovertemplate": "%{customdata}<extra>%{value}</extra>",
        },
        link={
            "source": number(pd.MultiIndex.from_frame(links[source])),
            "target": number(pd.MultiIndex.from_frame(links[target])),
            "value": links["customers"],
            "color": ["rgba({}, {}, {}, 0.25)".format(*hex_to_rgb(COLOUR[it])) for it in links["from_segment"]],
            "hovertemplate": "%{source.customdata}<br>to %{target.customdata}<extra>%{value}</extra>",
        },
    )
    # Names would not fit between the columns on a phone, and a Sankey has no legend of its own.
    keys = [
        go.Scatter(x=[None], y=[None], mode="markers", name=names[it], marker={"color": COLOUR[it], "size": 11})
        for it in ORDER
    ]
    ticks = {"tickvals": list(range(len(dates))), "ticktext": [f"{start:%b}\n{start:%Y}" for start in dates]}
    time = {"range": [0, len(dates) - 1], "zeroline": False, "fixedrange": True, "ticklabeloverflow": "allow", **ticks}
    figure = go.Figure(
        [sankey, *keys], {"height": 600, "margin": {"l": 20, "r": 20}, "xaxis": time, "yaxis": {"visible": False}}
    )
    changes = links[
        (links["from_segment"] != links["to_segment"]) & (links["to_segment"] != AWAY) & (links["from_segment"] != AWAY)
    ]
    title = "No shopper has changed segment lately"
    if len(changes):
        here, there = changes.groupby(["from_segment", "to_segment"])["customers"].sum().idxmax()
        title = f'The commonest change lately is from "{names[here]}" to "{names[there]}"'
    return Chart(title, figure, "A band's width is its number of customers. `brand_flows` has every period.")


def _counts(results: Results) -> pd.DataFrame:
    return results.df("FROM brand_transitions").pivot(index="from_segment", columns="to_segment", values="transitions")


def _matrix(results: Results) -> Chart | None:
    if (counts := _counts(results)).empty:
        return None
    heatmap = go.Heatmap(
        z=counts.div(counts.sum(axis=1), axis=0).to_numpy(),
        x=counts.columns.astype(str).tolist(),
        y=counts.index.map(segment_names(results)).tolist(),
        customdata=counts.to_numpy(),
        texttemplate="%{z:.0%}",
        hovertemplate="%{y} to %{x}: %{customdata:,} moves<extra></extra>",
        showscale=False,
    )
    figure = go.Figure(heatmap, {"xaxis": {"title": "Next segment"}, "yaxis": {"autorange": "reversed"}})
    stayed = sum(counts.loc[segment, segment] for segment in counts.index) / counts.to_numpy().sum()
    return Chart(f"{stayed:.0%} stay in their segment from one period to the next", figure, "Each row adds up to 100%.")


def _habit(results: Results) -> Chart | None:
    if (counts := _counts(results)).empty:
        return None
    moves, names = counts.sum(axis=1), counts.index.map(segment_names(results)).tolist()
    stay = np.diag(counts[counts.index]) / moves
    chance = counts.sum()[counts.index] / moves.sum()
    bars = [
        go.Bar(y=names, x=share, name=name, orientation="h", marker_color=colour, hovertemplate="%{x:.0%}")
        for share, name, colour in [(stay, "Stayed", BLUE), (chance, "Would stay by chance", GREY)]
    ]
    figure = go.Figure(
        bars, {"xaxis": {"title": "Share of moves", "tickformat": ".0%"}, "yaxis": {"autorange": "reversed"}}
    )
    steady = results.value("SELECT avg((stay_share >= 0.75)::INTEGER) FROM brand_scores") or 0
    return Chart(
        f"Buyers repeat their segment {stay @ moves / (chance @ moves):.1f} times as often as by chance",
        figure,
        f"By chance is the segment's share of everyone. {steady:.0%} of customers stay in 3 moves of 4, or more.",
    )


def _track_record(results: Results) -> Text | None:
    if not results.has("backtest_metrics"):
        return None
    means = "SELECT avg(value) FROM backtest_metrics WHERE model = $model AND metric = 'log_loss_observed'"
    logit, markov = (results.value(means, model=f"brand_transition_{name}") for name in ("logit", "markov"))
    if logit is None:
        return None
    return Text(
        f"On past periods, a multinomial logit on each customer's history forecast a shopper's next segment with a log "
        f"loss of {logit:.3f}, against {markov:.3f} for the matrix alone; lower is better. Its forecasts are in "
        "`brand_next_segments`, and its log odds against staying in `brand_transition_odds`."
    )


def _loyalty(results: Results) -> Grid:
    states = results.df("FROM brand_loyalty_states ORDER BY loyalty_state").set_index("loyalty_state")
    sizes = results.df("SELECT loyalty_state, count(*) AS n FROM brand_scores GROUP BY ALL").set_index("loyalty_state")
    usual = states[[f"p_segment_{n}" for n in SEGMENTS]].set_axis(SEGMENTS, axis=1).idxmax(axis=1)
    rows = {
        "customers": sizes["n"].reindex(states.index, fill_value=0),
        "most_often_seen_as": usual.map(segment_names(results)),
        "buy_the_brand": states["p_brand"],
        "stay_in_the_state": states["p_stay"],
    }
    most, loyal = states["p_brand"].idxmax(), rows["customers"] / max(rows["customers"].sum(), 1)
    return Grid(
        f"The most loyal {loyal[most]:.0%} of customers buy the brand in {states['p_brand'][most]:.0%} of periods",
        pd.DataFrame(rows).rename_axis("state").reset_index(),
        {"buy_the_brand": "percent", "stay_in_the_state": "percent"},
        "The states of a hidden Markov model, which looks through one odd period. Chances are for one period.",
    )


def _baskets(results: Results) -> Grid | None:
    if (rows := results.df(SQL / "report_lift.sql")).empty:
        return None
    caption = (
        "Lift is how often the category is in the segment's baskets, over how often in everyone's. The last column "
        "allows for bigger baskets holding more of everything. All pass a test at a false discovery rate of 5%."
    )
    rows["segment"] = rows["segment"].map(segment_names(results))
    top = rows.loc[rows["lift"].idxmax()]
    title = f'{top["category"]} is {top["lift"]:.1f} times as common in the baskets of "{top["segment"]}"'
    return Grid(title, rows, {"share_of_baskets": "percent"}, caption)
