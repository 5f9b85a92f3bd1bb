"""From contracts and recurring payments to retention, its drivers and subscribers' value."""

import dagster as dg

from clv_assets.core.domain import Domain, Returned, inputs_if, only_with
from clv_assets.core.project import Project
from clv_assets.core.store import Outputs
from clv_assets.subscriptions import report
from clv_assets.subscriptions.backtests import backtest
from clv_assets.subscriptions.base import Base
from clv_assets.subscriptions.curves import OBSERVED, retention_curves
from clv_assets.subscriptions.drivers import PUBLISHED, classifier_fits, survival_fits
from clv_assets.subscriptions.gathering import contracts_of, gather
from clv_assets.subscriptions.headlines import headlines
from clv_assets.subscriptions.reading import read_subscriptions
from clv_assets.subscriptions.revenue import with_range
from clv_assets.subscriptions.scores import score
from clv_assets.subscriptions.summary import summarize
from clv_assets.subscriptions.tables import TABLES

GROUP = "subscriptions"


def _prefix(project: Project) -> str:
    """Where there are buyers too, their models have the plain names, such as `cox` and `logistic`."""
    return "subscription_" if project.transactions else ""


@dg.asset(group_name="inputs", kinds={"duckdb"})
def subscriptions(project: dg.ResourceParam[Project]) -> Returned:
    """The export's subscriptions, typed, and the rows set aside with the reason for each."""
    return read_subscriptions(project)


@dg.asset(group_name=GROUP, kinds={"mlflow"})
@only_with("subscribers", "spells")
def subscriber_survival(subscribers: Outputs, project: dg.ResourceParam[Project]) -> Returned:
    """The published model of when subscribers leave: Cox's hazard ratios, on a baseline with a parametric tail."""
    return survival_fits(Base.of(subscribers), _prefix(project))


@dg.asset(group_name=GROUP, kinds={"mlflow"}, deps=[subscriber_survival])
@only_with("subscribers", "spells")
def subscription_curves(subscribers: Outputs, project: dg.ResourceParam[Project]) -> Returned:
    """Kaplan-Meier curves with log-rank tests, and their projection by a parametric tail and by the sBG model."""
    return retention_curves(Base.of(subscribers), project.value.horizon_months)


@dg.asset(group_name=GROUP, kinds={"mlflow", "scikitlearn"})
@only_with("subscribers", "spells")
def churn_classifiers(subscribers: Outputs, project: dg.ResourceParam[Project]) -> Returned:
    """Five classifiers compared by cross-validation, and each subscriber's out-of-fold propensity."""
    return classifier_fits(Base.of(subscribers), _prefix(project))


@dg.asset(group_name=GROUP)
@only_with("subscribers", "spells")
def subscription_scores(
    subscribers: Outputs,
    subscriber_survival: Outputs,
    churn_classifiers: Outputs,
    subscription_backtests: Outputs,
    project: dg.ResourceParam[Project],
) -> Returned:
    """Each subscriber's risk and value, and the base's revenue month by month."""
    scores, by_month = score(subscriber_survival.model(PUBLISHED), Base.of(subscribers).subscribers, project.value)
    if "propensity" in churn_classifiers:
        scores = scores.join(churn_classifiers.df("propensity").set_index("customer_id"))
    if "subscription_revenue_backtest" in subscription_backtests:
        past = subscription_backtests.df("subscription_revenue_backtest")
        by_month = with_range(by_month, subscribers.row("period")["as_of"], past)
    elif "expected_revenue" in by_month:
        by_month = with_range(by_month)
    return {"subscription_scores": scores, "subscription_forecast": by_month}


@dg.asset(group_name=GROUP)
@only_with("subscribers", "spells")
def subscription_summary(
    subscribers: Outputs,
    subscriber_survival: Outputs,
    subscription_scores: Outputs,
    subscription_curves: Outputs,
    project: dg.ResourceParam[Project],
) -> Returned:
    """Constant retention, the margin multiple, and what one and five more points of retention are worth."""
    curves, scores = subscription_curves.df("survival_curves"), subscription_scores.df("subscription_scores")
    curve = curves[(curves["curve"] == OBSERVED) & (curves["segment"] == "all")].set_index("months")
    model, everyone = subscriber_survival.model(PUBLISHED), Base.of(subscribers).subscribers
    return {"subscription_summary": summarize(model, everyone, scores, curve, project.value)}


def _assets(project: Project) -> list[dg.AssetsDefinition]:
    sources = inputs_if(subscriptions=project.subscriptions, recurring_payments=project.transactions)

    @dg.asset(group_name=GROUP, kinds={"duckdb"}, ins=sources)
    def subscribers(**inputs: Outputs) -> Returned:
        """One row a subscriber, with plans merged, and which attributes the models may use."""
        return gather(project, inputs.get("subscriptions"), inputs.get("recurring_payments"))

    @dg.asset(group_name=GROUP, ins=sources | inputs_if(subscribers=True))
    def subscription_backtests(**inputs: Outputs) -> Returned:
        """The forecasts that would have been published at each month start, against what happened."""
        contracts = contracts_of(project, inputs.get("subscriptions"), inputs.get("recurring_payments"))
        if not contracts:
            return {}
        return backtest(contracts, Base.of(inputs["subscribers"]), inputs["subscribers"].row("period")["data_begins"])

    if not sources:
        return []
    return [
        *([subscriptions] if project.subscriptions else []),
        *(subscribers, subscriber_survival, subscription_curves, churn_classifiers),
        *(subscription_scores, subscription_summary, subscription_backtests),
    ]


DOMAIN = Domain(_assets, TABLES, (), headlines, report.sections)
