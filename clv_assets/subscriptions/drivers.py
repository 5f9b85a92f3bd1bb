"""What goes with leaving: Cox's hazard ratios and the classifiers."""

from typing import Any

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.fits import Fit
from clv_assets.core.shared_tables import notes
from clv_assets.core.sklearn_model import SklearnModel
from clv_assets.models import NotEnoughData
from clv_assets.models.encoding import label
from clv_assets.models.subscriptions import SubscriberSurvival
from clv_assets.models.subscriptions.periods import Periods
from clv_assets.models.subscriptions.propensity import ChurnPropensity
from clv_assets.subscriptions.base import Base
from clv_assets.subscriptions.contracts import lowest_digests
from clv_assets.subscriptions.curves import as_fit
from clv_assets.subscriptions.leaks import tells_outcome
from clv_assets.subscriptions.tenure import learning_rows, months_paid_for

PUBLISHED, PROPENSITY = "subscription_published", "churn_propensity"


def survival_fits(base: Base, prefix: str = "") -> dict[str, Any]:
    rows = learning_rows(base.spells)
    try:
        model = SubscriberSurvival(base.attributes).fit(rows)
    except NotEnoughData as error:
        raise InputError(str(error)) from None
    fits = {PUBLISHED: Fit(model, rows, metrics={"shrinkage": model.within_.shrinkage_}, champion=True)}
    ratios, said = model.cox_.hazard_ratios(), [f"Cox regression: {note}" for note in model.cox_.notes_]
    if drifting := [label(name, level) for name, level, _ in model.cox_.drifting_terms()]:
        said.append(f"These hazard ratios change with tenure, so each is an average over it: {', '.join(drifting)}.")
    if model.split_:
        said.append(f"The forecasts therefore give each level of {model.split_} a baseline of its own.")
    untried = [
        f"Nobody on a {step}-month plan has reached a renewal, so those are given the retention of the other plans."
        for step, alike in rows.groupby("billing_months")
        if not Periods.of(alike, step).last.any()
    ]
    if len(ratios):
        fits[f"{prefix}cox"] = as_fit(model.cox_, rows)
    drivers = _drivers("cox", ratios.rename(columns={"hazard_ratio": "ratio"}))
    told = pd.concat([notes("subscriptions", said), notes("subscriptions", untried, "warning")])
    return fits | {"subscription_drivers": drivers, "notes": told}


def classifier_fits(base: Base, prefix: str = "") -> dict[str, Any]:
    """With table `propensity`: for every subscriber, from models that did not learn from them."""
    subscribers = base.subscribers.assign(tenure_months=months_paid_for(base.subscribers))
    sample = subscribers.loc[lowest_digests(subscribers.index)]
    # In a single cohort, whoever has less than the full tenure has left.
    tenure_is_fair = not tells_outcome(sample["tenure_months"], sample["churned"].to_numpy())
    features = [*base.attributes, "billing_months", *["tenure_months"] * tenure_is_fair]
    features = [name for name in features if name != "billing_months" or sample[name].nunique() > 1]
    try:
        model = ChurnPropensity(features).fit(sample)
    except NotEnoughData as error:
        return {"notes": notes("subscriptions", [f"There is no churn_propensity. {error}"])}
    others = subscribers[~subscribers.index.isin(sample.index)]
    chances = pd.concat([model.out_of_fold_.to_frame(), *([model.predict(others)] if len(others) else [])])
    logistic, fits = model.classifiers_["logistic"], {}
    for name, classifier in {**model.classifiers_, PROPENSITY: model.blend_}.items():
        parameters = logistic.summary(sample) if classifier is logistic else None
        stored, scores = SklearnModel(classifier, features, PROPENSITY), model.comparison_.loc[name].to_dict()
        key = name if name == PROPENSITY else prefix + name
        fits[key] = Fit(stored, sample, parameters, metrics=scores, champion=name == PROPENSITY)
    return fits | {
        "propensity": chances,
        "subscription_classifiers": model.comparison_.rename_axis("model"),
        "subscription_rules": model.classifiers_["decision_tree"].rules(),
        "subscription_drivers": _drivers(
            "logistic", logistic.odds_ratios(sample).rename(columns={"odds_ratio": "ratio"})
        ),
        "notes": notes("subscriptions", [f"Churn classifiers: {note}" for note in logistic.notes_]),
    }


def _drivers(model: str, ratios: pd.DataFrame) -> pd.DataFrame:
    return ratios.assign(model=model, term=ratios.index.astype("string")).reset_index(drop=True)
