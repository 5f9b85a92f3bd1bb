"""From baskets to segments, the chance of leaving the brand, and the value at risk."""

from typing import Any

import dagster as dg

from clv_assets.brands import report, steps
from clv_assets.brands.baskets import basket_lift
from clv_assets.brands.panel import Panel, segment_panel
from clv_assets.brands.tables import TABLES
from clv_assets.brands.visits import Visits, covariate_table
from clv_assets.core.domain import Domain, Returned, inputs_if
from clv_assets.core.project import Project
from clv_assets.core.settings.brand import Brand
from clv_assets.core.store import Outputs, Store
from clv_assets.purchases.history import History

GROUP = "brands"


def _brand_assets(brand: Brand, covariates: list[str]) -> list[dg.AssetsDefinition]:
    @dg.asset(group_name=GROUP, kinds={"duckdb"}, ins=inputs_if(customers=covariates))
    def brand_visits(transactions: Outputs, purchases: Outputs, **inputs: Any) -> Returned:
        """One row a customer and day of shopping: whether it held the brand, its rivals or a competing category."""
        known = covariate_table(inputs["customers"].table("customers"), covariates) if covariates else None
        return Visits.from_lines(transactions.table("lines"), History.of(purchases).as_of, brand, known).tables()

    @dg.asset(group_name=GROUP, kinds={"duckdb"})
    def brand_segments(brand_visits: Outputs) -> Returned:
        """Each customer's segment and usage tier in each period."""
        panel = segment_panel(Visits.of(brand_visits), brand)
        return {"brand_segments": panel.segments(), "panel": panel.rows, "periods": panel.periods}

    @dg.asset(group_name=GROUP, kinds={"mlflow"})
    def brand_transitions(brand_segments: Outputs, brand_visits: Outputs) -> Returned:
        """The transition matrix, and the multinomial logit of the next segment with its backtest."""
        return steps.transitions(Panel.of(brand_segments, Visits.of(brand_visits)), brand)

    @dg.asset(group_name=GROUP, kinds={"mlflow"})
    def brand_loyalty(brand_segments: Outputs, brand_visits: Outputs) -> Returned:
        """A hidden Markov model of the loyalty behind the segments."""
        return steps.loyalty(Panel.of(brand_segments, Visits.of(brand_visits)), brand)

    @dg.asset(group_name=GROUP, kinds={"duckdb"})
    def brand_baskets(transactions: Outputs, brand_segments: Outputs, brand_visits: Outputs) -> Returned:
        """The categories that set each segment's baskets apart."""
        panel = Panel.of(brand_segments, Visits.of(brand_visits))
        return {"brand_basket_lift": basket_lift(transactions.table("lines"), panel, brand)}

    @dg.asset(group_name=GROUP, kinds={"mlflow"})
    def brand_churn(brand_visits: Outputs) -> Returned:
        """Who has lapsed from the brand, and the others' chance of doing so, with its backtest."""
        return steps.churn(Visits.of(brand_visits), brand)

    @dg.asset(group_name=GROUP, kinds={"mlflow"})
    def brand_value(brand_visits: Outputs, brand_churn: Outputs, store: dg.ResourceParam[Store]) -> Returned:
        """Each buyer's CLV for the brand alone, from MBG/NBD and Gamma-Gamma on its lines, in season."""
        settings = brand, store.project.value, store.project.forecast
        return steps.value(Visits.of(brand_visits), brand_churn.table("standing"), *settings, store.cache("brand"))

    @dg.asset(group_name=GROUP, kinds={"duckdb"})
    def brand_scores(
        brand_segments: Outputs, brand_loyalty: Outputs, brand_churn: Outputs, brand_value: Outputs
    ) -> Returned:
        """One row a customer, ranked by value at risk."""
        return steps.scores(
            valued="brand_mbg_nbd" in brand_value,
            segments=brand_segments.table("brand_segments"),
            loyalty=brand_loyalty.table("loyalty"),
            standing=brand_churn.table("standing"),
            risks=brand_churn.table("risks"),
            worth=brand_value.table("worth"),
        )

    return [
        *(brand_visits, brand_segments, brand_transitions, brand_loyalty),
        *(brand_baskets, brand_churn, brand_value, brand_scores),
    ]


def _assets(project: Project) -> list[dg.AssetsDefinition]:
    covariates = project.customers.covariates if project.customers else []
    return _brand_assets(project.brand, covariates) if project.brand else []


DOMAIN = Domain(_assets, TABLES, headlines=report.headlines, sections=report.sections)
