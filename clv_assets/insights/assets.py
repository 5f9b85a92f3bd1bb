"""The customer table, and what is learnt from it."""

import dagster as dg
import pandas as pd

from clv_assets.core.domain import Domain, Returned, inputs_if
from clv_assets.core.project import Project
from clv_assets.core.sql import Table
from clv_assets.core.store import Outputs
from clv_assets.insights import drivers, profile, relations, report, segments, subscriber_segments
from clv_assets.insights.buyers import Buyers, buyer_table
from clv_assets.insights.clusters import Clusters
from clv_assets.insights.columns import ATTRIBUTE, usable
from clv_assets.insights.customer_table import Customers, sample
from clv_assets.insights.engagement import Engagement, backtest
from clv_assets.insights.subscribers import subscriber_table
from clv_assets.insights.tables import TABLES
from clv_assets.purchases.history import History
from clv_assets.subscriptions.base import Base
from clv_assets.subscriptions.drivers import PUBLISHED

GROUP = "insights"


def _table_asset(project: Project) -> dg.AssetsDefinition:
    buying = bool(project.transactions)
    ins = inputs_if(purchases=buying, customer_scores=buying, customers=project.customers, events=project.events)
    ins |= inputs_if(subscribers=True, subscription_scores=True)

    @dg.asset(group_name=GROUP, kinds={"duckdb"}, ins=ins)
    def customer_table(**inputs: Outputs) -> Returned:
        """One row a customer, with measures, scores and attributes; and past snapshots, with who then stayed."""
        attributes, events = (inputs[it].table(it) if it in inputs else None for it in ("customers", "events"))
        if buying and not History.of(inputs["purchases"]).is_empty:
            scores = inputs["customer_scores"].table("customer_scores")
            covariates = project.customers.covariates if project.customers else []
            return buyer_table(History.of(inputs["purchases"]), scores, attributes, events, covariates).tables()
        scores = inputs["subscription_scores"].table("subscription_scores")
        return subscriber_table(inputs["subscribers"], scores, attributes, events).tables()

    return customer_table


@dg.asset(group_name=GROUP, kinds={"scipy"})
def engagement(customer_table: Outputs) -> Returned:
    """The weights of the engagement score, learnt from later retention, and its backtest."""
    study = Customers.of(customer_table).engagement_study
    if not (model := Engagement.learn(study.recent())):
        return {}
    by_date, deciles = backtest(study)
    return _filled(engagement_weights=model.weights, engagement_backtest=by_date, engagement_deciles=deciles)


def _segments_asset(project: Project) -> dg.AssetsDefinition:
    ins = inputs_if(
        purchases=project.transactions, subscribers=True, subscriber_survival=True, subscription_scores=True
    )

    @dg.asset(group_name=GROUP, kinds={"scikitlearn"}, ins=ins)
    def customer_segments(customer_table: Outputs, engagement: Outputs, **inputs: Outputs) -> Returned:
        """Each customer's RFM segment, cluster and engagement score, and the moves between segments."""
        customers = Customers.of(customer_table)
        history = History.of(inputs["purchases"]) if "purchases" in inputs else None
        buyers = Buyers(history) if history and not history.is_empty else None
        anchor = sample(buyers.among(customers.sample).on(buyers.anchor())) if buyers else customers.honest
        clusters = Clusters.learn(anchor, customers.sample)
        model = Engagement(engagement.df("engagement_weights")) if "engagement_weights" in engagement else None
        labels = segments.segment(customers.everyone, customers.sample, clusters, model)
        tables = _filled(
            customer_segments=labels,
            clusters=segments.describe_clusters(customers.honest, clusters),
            cluster_choice=clusters.choice(),
        )
        moves = []
        if buyers and len(then := customers.study.latest()):
            moves.append(segments.moves(buyers, then, labels, customers.everyone))
        if scores := inputs["subscription_scores"].tables.get("subscription_scores"):
            today = subscriber_segments.label(scores) if buyers else labels
            if buyers:
                tables["customer_segments"] = subscriber_segments.beside_buyers(labels, today)
            if as_of := inputs["subscribers"].row("period")["as_of"]:
                spells, survival = Base.of(inputs["subscribers"]).spells, inputs["subscriber_survival"].model(PUBLISHED)
                moves.append(subscriber_segments.moves(spells, survival, scores, today, as_of))
        return tables | (_filled(segment_moves=pd.concat(moves)) if moves else {})

    return customer_segments


@dg.asset(group_name=GROUP, kinds={"scikitlearn"})
def retention_drivers(customer_table: Outputs) -> Returned:
    """What goes with staying, measured on held-out data, and a small tree of who lapses."""
    customers = Customers.of(customer_table)
    if not (split := next(customers.study.splits(), None)):
        return {}
    signals = usable(split.train)
    attributes = [name for name in usable(customers.honest) if name.startswith(ATTRIBUTE)]
    split = split.with_columns(customers.sample[["customer_id", *attributes]])
    return _filled(
        retention_drivers=drivers.drivers(split).assign(window_months=customers.study.window_months),
        lapse_tree=drivers.lapse_tree(split, signals + [it for it in attributes if it in customers.predictors]),
    )


@dg.asset(group_name=GROUP, kinds={"pandas"})
def data_profile(customer_table: Outputs) -> Returned:
    """What each column of the customer table holds, and the outliers, who are flagged and kept."""
    customers = Customers.of(customer_table)
    tables = _filled(
        data_profile=profile.profile(customers.sample, customers.everyone),
        data_distributions=profile.distributions(customers.sample),
    )
    return tables | {"customer_outliers": profile.Outliers.learn(customers.sample).flagged(customers.everyone)}


@dg.asset(group_name=GROUP, kinds={"scikitlearn"})
def customer_relations(customer_table: Outputs, customer_segments: Table) -> Returned:
    """Correlations, factors, and value and retention against each attribute."""
    customers = Customers.of(customer_table)
    ranks = relations.variables(customers.honest)
    scree, loadings = relations.factors(ranks)
    return _filled(
        correlations=relations.correlations(ranks),
        factor_scree=scree,
        factor_loadings=loadings,
        attribute_outcomes=relations.attribute_outcomes(segments.with_outcomes(customers, customer_segments)),
    )


def _filled(**tables: pd.DataFrame | Table) -> Returned:
    """An analysis that the data is too thin for gives an empty table, which is left out."""
    return {name: table for name, table in tables.items() if len(table)}


def _assets(project: Project) -> list[dg.AssetsDefinition]:
    if not (project.transactions or project.subscriptions):
        return []
    learnt = [engagement, retention_drivers, data_profile, customer_relations]
    return [_table_asset(project), _segments_asset(project), *learnt]


DOMAIN = Domain(_assets, TABLES, sections=report.sections)
