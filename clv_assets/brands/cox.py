"""Cox regression on the months until a customer lapses from the brand."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceWarning
from scipy.optimize import brentq

from clv_assets.brands.churn import MarkovChurn, at_risk, months_to_lapse
from clv_assets.brands.features import BASKET_SHARE, features
from clv_assets.brands.saving import SavedAsJson
from clv_assets.brands.visits import COVARIATE
from clv_assets.core.settings.brand import Brand
from clv_assets.models import NotEnoughData
from clv_assets.models.encoding import Encoding
from clv_assets.models.estimator import Z_95

# Few enough, and unlike enough, for each hazard ratio to be read alone.
HABITS = [f"log_{goods}_days_longer" for goods in ("target", "other", "competing", "shopping")]
OTHERS = ["log_periods_known", "away"]
FEWEST_LAPSES = 20
PRIOR_SPREAD = 0.5  # of the log hazard ratio for one standard deviation
LEAST_OWN_VARIANCE = 0.01


@dataclass(frozen=True)
class CoxChurn(SavedAsJson):
    """Stratified by the months already spent without the brand, which set the earliest that one can lapse."""

    encoding: Encoding
    estimates: list[float]
    std_errors: list[float]
    hazards: dict[int, float]  # up to the horizon at a relative risk of 1, for each stratum that was followed so far
    markov: MarkovChurn  # for the other strata
    watched: list[str]
    log_likelihood: float

    @classmethod
    def fit(cls, sample: pd.DataFrame, now: int, brand: Brand, watched: list[str]) -> Self:
        rows = _spell_starts(sample, now, brand)
        followed, waited = (now - rows["period"]).clip(upper=brand.horizon_months), months_to_lapse(rows)
        stratum = rows["periods_without_target"].astype(int)
        spells = pd.DataFrame(
            {"months": np.minimum(waited, followed), "lapsed": waited <= followed, "stratum": stratum}
        )
        if (lapses := spells["lapsed"].sum()) < FEWEST_LAPSES:
            raise NotEnoughData(f"Cox regression needs {FEWEST_LAPSES} customers seen to lapse, and has {lapses}.")
        table = features(rows, watched)
        names = [*HABITS, *OTHERS, *(name for name in table if name.startswith((BASKET_SHARE, COVARIATE)))]
        encoding = Encoding.learn(table, names, LEAST_OWN_VARIANCE)
        terms = pd.DataFrame(_centred(encoding, table), rows.index).add_prefix("term_")
        if terms.empty:
            raise NotEnoughData("Cox regression needs customers who differ in what they buy.")
        # lifelines' penalty is per row. Its warnings of rare terms and separation are what the penalty is for.
        fitter = CoxPHFitter(penalizer=PRIOR_SPREAD**-2 / len(rows), strata="stratum")
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitter.fit(spells.join(terms), "months", "lapsed")
        spells["risk"] = np.exp(terms @ fitter.params_)
        hazards = {
            int(run): sum(_hazard(group, month) for month in range(1, brand.horizon_months + 1))
            for run, group in spells.groupby("stratum")
            if group["months"].max() >= brand.horizon_months
        }
        estimates, errors, markov = (
            fitter.params_.tolist(),
            fitter.standard_errors_.tolist(),
            MarkovChurn.fit(sample, now, brand),
        )
        return cls(encoding, estimates, errors, hazards, markov, watched, float(fitter.log_likelihood_))

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        risk = np.exp(_centred(self.encoding, features(rows, self.watched)) @ self.estimates)
        chances = -np.expm1(-rows["periods_without_target"].astype(int).map(self.hazards).astype(float) * risk)
        return chances.fillna(self.markov.predict(rows)["p_churn"]).to_frame("p_churn")

    def parameters(self) -> pd.DataFrame:
        """Log hazard ratios, for one unit or level."""
        table = pd.DataFrame({"estimate": self.estimates, "std_error": self.std_errors}, self.encoding.names)
        reach = Z_95 * table["std_error"]
        return table.assign(ci_low=table["estimate"] - reach, ci_high=table["estimate"] + reach)


def _spell_starts(sample: pd.DataFrame, now: int, brand: Brand) -> pd.DataFrame:
    """A customer's spells are a horizon apart, so that no lapse counts twice. The month they begin in is by lot."""
    starts = (sample["period"] < now) & ((sample["period"] + sample["lot"]) % brand.horizon_months == 0)
    return at_risk(sample[starts], brand.churn_after_months)


def _centred(encoding: Encoding, table: pd.DataFrame) -> np.ndarray:
    return encoding.matrix(table) - [mean for *_, mean in encoding.terms]


def _hazard(spells: pd.DataFrame, month: int) -> float:
    """The one that gives the lapses seen in a month. Breslow's gives too few where so many tie."""
    risk = spells.loc[spells["months"] >= month, "risk"].to_numpy()
    lapses = min(((spells["months"] == month) & spells["lapsed"]).sum(), len(risk) - 0.5)
    return float(np.exp(brentq(lambda it: -np.expm1(-np.exp(it) * risk).sum() - lapses, -50, 50))) if lapses else 0.0
