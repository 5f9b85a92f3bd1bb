"""Who converts, what they are worth once selection is allowed for, and so whom to approach first."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from clv_assets.acquisition.features import with_features
from clv_assets.acquisition.prospect_model import ProspectModel, encoded, learn_encoding
from clv_assets.core.errors import InputError
from clv_assets.core.fits import Fit
from clv_assets.core.settings.prospects import Prospects
from clv_assets.core.shared_tables import notes
from clv_assets.models import ModelWarning, NotEnoughData
from clv_assets.models.selection import Heckman, Regression

FOLDS = 5


def score_prospects(prospects: pd.DataFrame, settings: Prospects) -> dict[str, Any]:
    """The fits by model name, and the tables."""
    chosen, listed = with_features(settings, prospects), bool(settings.conversion_features)
    advice = "List what is known of them before they decide in conversion_features under [prospects]."
    if not chosen.conversion_features:
        return {"notes": notes("acquisition", [f"Prospects are not scored. {advice}"], "warning")}
    try:
        with warnings.catch_warnings(action="ignore", category=ModelWarning):  # they become notes
            outputs = _score(prospects, chosen)
    except NotEnoughData as fault:
        if listed:
            raise InputError(f"[prospects]: {fault} See conversion_features and value_features there.") from None
        return {"notes": notes("acquisition", [f"Prospects are not scored. {fault} {advice}"], "warning")}
    said = [] if listed else [f"Scored on where they came from: {', '.join(chosen.conversion_features)}. {advice}"]
    unvalued = "Prospects are ranked without their value. Modelling it takes conversion_features and value_features."
    told = [
        notes("prospects", said, "input"),
        notes("acquisition", [unvalued] * (settings.value != chosen.value), "warning"),
    ]
    return outputs | {"notes": pd.concat([*told, outputs["notes"]])}


def _score(prospects: pd.DataFrame, settings: Prospects) -> dict[str, Any]:
    value = settings.value
    used = list(dict.fromkeys([*settings.conversion_features, *settings.value_features, *filter(None, [value])]))
    decided = prospects.dropna(subset="converted").sort_values(["converted", *used], ignore_index=True)
    converts = decided[decided[value].notna()] if value else decided[decided["converted"] == 1]
    if not 0 < len(converts) < len(decided):
        raise NotEnoughData(f"It needs some who converted{' with a value' * bool(value)}, and some who did not.")
    conversion = learn_encoding(decided, settings.conversion_features)
    encodings = [conversion, *[learn_encoding(converts, settings.value_features)] * bool(value)]
    table = encoded(decided, encodings).assign(converted=decided["converted"])

    logistic = Regression(conversion.names, "logit").fit(table, "converted")
    estimators: dict[str, Regression | Heckman] = {"acquisition_logistic": logistic}
    summary = {"prospects": len(prospects), "conversion_rate": decided["converted"].mean()}
    summary["held_out_auc"] = _held_out_auc(table, conversion.names)
    scores = prospects[["prospect_id"]].assign(converted=prospects["converted"].astype("boolean"))
    everyone = encoded(prospects, encodings)
    scores["p_convert"] = logistic.predict(everyone)
    if value:
        heckman = Heckman(
            conversion.names, encodings[1].names, "probit" if converts[value].isin([0, 1]).all() else "identity"
        )
        heckman.fit(table.assign(**{value: decided[value]}), "converted", value)
        estimators["acquisition_selection"], estimators["acquisition_value"] = heckman.selection_, heckman
        estimators["acquisition_value_uncorrected"] = heckman.uncorrected_
        summary |= {"sigma": heckman.sigma_, "rho": heckman.rho_}
        scores["value_if_converted"] = heckman.predict(everyone)["value_if_converted"]
        scores["uncorrected_value"] = heckman.uncorrected_.predict(everyone)
        scores["expected_value"] = scores["p_convert"] * scores["value_if_converted"]
    scores = scores.sort_values(["expected_value" if value else "p_convert", "prospect_id"], ascending=[False, True])

    metrics = pd.Series(summary, dtype=float, name="value").dropna().rename_axis("metric")
    dropped = dict.fromkeys(note for it in encodings for note in it.notes)
    cautions = dict.fromkeys(note for it in estimators.values() for note in it.notes_)
    return {
        name: Fit(
            ProspectModel(it, encodings), table, it.summary(), it.log_likelihood_, bool(it.converged_), dict(metrics)
        )
        for name, it in estimators.items()
    } | {
        "prospect_scores": scores.assign(rank=np.arange(1, len(scores) + 1)),
        "acquisition_summary": metrics.to_frame(),
        "notes": pd.concat([notes("acquisition", dropped), notes("acquisition", cautions, "warning")]),
    }


def _held_out_auc(table: pd.DataFrame, features: list[str]) -> float:
    """How well the logistic model ranks prospects that it has not seen. Unknown where a fold cannot be fitted."""
    fold, chances = np.random.default_rng(0).permutation(len(table)) % FOLDS, np.empty(len(table))
    try:
        for held_out in (fold == number for number in range(FOLDS)):
            chances[held_out] = (
                Regression(features, "logit").fit(table[~held_out], "converted").predict(table[held_out])
            )
    except NotEnoughData:
        return np.nan
    return roc_auc_score(table["converted"], chances)
