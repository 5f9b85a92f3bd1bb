"""RFM segments, the moves between them, and clusters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, GREY, RED, SKY, Block, Chart, Grid, in_currency
from clv_assets.insights.clusters import CLEAR_SPLIT
from clv_assets.insights.report.charts import row_bars, top_down
from clv_assets.insights.rfm_segments import SEGMENTS, SUBSCRIBER_SEGMENTS
from clv_assets.insights.segments import NEWCOMERS

SLIPPED = ("About to sleep", "Cannot lose", "At risk", "Hibernating", "Lost")
FORMATS = {"total_CLV": "money", "mean_CLV": "money", "still_active": "percent", "leaving_in_a_year": "percent"}
FORMATS |= {"engagement": "count"}


def blocks(results: Results) -> Iterator[Block]:
    buying = results.has("customer_scores")
    yield from of_business(results, buying)
    if results.has("cluster_choice"):
        yield _clusters(results, buying)


def of_business(results: Results, buying: bool) -> Iterator[Block]:
    meanings, both = SEGMENTS if buying else SUBSCRIBER_SEGMENTS, results.has("subscription_scores") and buying
    table = _summary(results, "rfm_segment" if buying else "subscriber_segment", buying)
    table = table.loc[[name for name in meanings if name in table.index]]
    who = "buyers" if both else "customers" if buying else "subscribers"
    yield _shares(present := table if buying or len(table) == 1 else table.drop("Lost", errors="ignore"), who)
    beside_buyers = not buying and results.has("customer_scores")
    rows = table.drop(columns=["mean_CLV", *["engagement"] * beside_buyers], errors="ignore")
    rows = rows.rename_axis("segment").reset_index()
    rows.insert(1, "who_they_are", rows["segment"].map(meanings))
    caption = (
        f"Each is a list: for instance `clv export champions{' --subscribers' * beside_buyers} --to champions.csv`."
    )
    yield Grid(f'The largest segment is "{present["customers"].idxmax()}"', rows, FORMATS, caption)
    if not results.has("segment_moves"):
        return
    moves = results.df("FROM segment_moves WHERE (business = 'transactions') = $buying", buying=buying)
    if not buying:
        moves = moves[(moves["from_segment"] != "Lost") | (moves["to_segment"] != "Lost")]
    if len(moves):
        yield _customer_moves(moves, who)
    if buying and moves["net_revenue"].sum() > 0:
        yield _value_moves(moves, results)


def _summary(results: Results, group: str, buying: bool, condition: str = "true") -> pd.DataFrame:
    outlook = "avg(p_alive) AS still_active" if buying else "avg(p_churn_12m) AS leaving_in_a_year"
    table = results.df(
        f"""SELECT {group}, count(*) AS customers, sum(clv) AS total_CLV, avg(clv) AS mean_CLV, {outlook},
                avg(engagement_score) AS engagement
            FROM customer_segments JOIN {"customer_scores" if buying else "subscription_scores"} USING (customer_id)
            WHERE {condition} GROUP BY ALL ORDER BY mean_CLV DESC, 1"""
    )
    return table.set_index(group).dropna(axis=1, how="all")


def _shares(table: pd.DataFrame, who: str) -> Chart:
    people = table["customers"] / table["customers"].sum()
    bars = [row_bars(table.index, people, ".0%", name=f"Share of {who}", marker_color=GREY)]
    title = f"{people.get('Champions', 0):.0%} of {who} are champions"
    if "total_CLV" in table and table["total_CLV"].sum() > 0:
        value = table["total_CLV"] / table["total_CLV"].sum()
        bars.append(row_bars(table.index, value, ".0%", name="Share of lifetime value", marker_color=BLUE))
        best = value.idxmax()
        title = f'The segment "{best}" has {people[best]:.0%} of {who} and {value[best]:.0%} of their lifetime value'
    figure = top_down(bars, "Share of the total", ".0%", height=40 * len(table) + 110)
    return Chart(title, figure.update_traces(textposition="outside"))


def _customer_moves(moves: pd.DataFrame, who: str) -> Chart:
    counts = moves.pivot_table("customers", "from_segment", "to_segment", "sum")
    counts = counts.loc[[it for it in [*SEGMENTS, NEWCOMERS] if it in counts.index]].filter(SEGMENTS)
    known = moves[moves["from_segment"] != NEWCOMERS]
    moved = known["customers"][known["from_segment"] != known["to_segment"]].sum() / known["customers"].sum()
    shares = 100 * counts.div(counts.sum(axis=1), axis=0)
    cells = go.Heatmap(
        z=shares.fillna(0),
        x=counts.columns,
        y=counts.index,
        text=shares.map(lambda it: f"{it:.0f}" if it >= 0.5 else "").to_numpy().tolist(),
        texttemplate="%{text}",
        customdata=counts.fillna(0),
        hovertemplate="%{y} to %{x}: %{customdata:,} customers<extra></extra>",
        showscale=False,
        xgap=2,
        ygap=2,
    )
    axes = {"xaxis_title": "Segment today", "yaxis": {"title": "Segment then", "autorange": "reversed"}}
    title = f"{moved:.0%} of {who} have changed segment since {moves['since'].iloc[0]:%Y-%m-%d}"
    return Chart(title, go.Figure(cells, axes | {"height": 470}), f"Per cent of each row's {who}.")


def _value_moves(moves: pd.DataFrame, results: Results) -> Chart:
    """By what they have spent: today's CLV has already written off those who went quiet."""
    slipped = moves["to_segment"].isin(SLIPPED) & ~moves["from_segment"].isin([*SLIPPED, NEWCOMERS])
    returned = moves["from_segment"].isin(SLIPPED) & ~moves["to_segment"].isin(SLIPPED)
    moves = moves.assign(change=np.select([slipped, returned], ["Went quiet", "Came back"], "Other moves"))
    moves.loc[moves["from_segment"] == moves["to_segment"], "change"] = "Stayed in the segment"
    value = moves.pivot_table("net_revenue", "from_segment", "change", "sum", fill_value=0)
    value = value.loc[[it for it in [*SEGMENTS, NEWCOMERS] if it in value.index]]
    colours = {"Stayed in the segment": GREY, "Other moves": SKY, "Came back": BLUE, "Went quiet": RED}
    bars = [
        go.Bar(y=value.index, x=value[change], orientation="h", name=change, marker_color=colour)
        for change, colour in colours.items()
        if change in value
    ]
    lost, won = (results.money(moves["net_revenue"][rows].sum()) for rows in (slipped, returned))
    figure = top_down(bars, in_currency("Revenue to date", results.currency), barmode="stack")
    figure.update_layout(yaxis_title="Segment then")
    caption = f"The quiet segments are {', '.join(SLIPPED[:-1])} and {SLIPPED[-1]}."
    return Chart(
        f"Customers who have spent {lost} went quiet, and others who have spent {won} came back", figure, caption
    )


def _clusters(results: Results, buying: bool) -> Grid:
    table = _summary(results, "cluster", buying, "true" if buying else "NOT churned").drop(
        columns=["total_CLV", "engagement"], errors="ignore"
    )
    table.insert(0, "description", results.df("FROM clusters").set_index("cluster")["description"])
    count, silhouette = results.df("SELECT clusters, silhouette FROM cluster_choice WHERE chosen").to_numpy()[0]
    apart = "are well apart" if silhouette >= CLEAR_SPLIT else "shade into each other"
    caption = f"Found by k-means, with their number chosen by silhouette ({silhouette:.2f}: they {apart})."
    caption += "" if buying else " The figures on the right are of active subscribers."
    return Grid(f"By behaviour alone, customers fall into {count:.0f} clusters", table.reset_index(), FORMATS, caption)
