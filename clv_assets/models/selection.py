"""Regression on outcomes that are seen only for those who opted in."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import special

from clv_assets.models.errors import NotEnoughData
from clv_assets.models.estimator import Estimator
from clv_assets.models.inputs import numbers, refuse

MILLS = "inverse_mills_ratio"
Link = Literal["identity", "logit", "probit"]


class Regression(Estimator):
    """Least squares, or a logistic or probit model of a yes-or-no outcome, on numeric `features`."""

    name = "regression"
    parameters = ()
    settings = ("features", "link")

    def __init__(self, features: Sequence[str] = (), link: Link = "identity") -> None:
        self.features, self.link = list(features), link

    def fit(self, table: pd.DataFrame, outcome: str) -> Self:
        import statsmodels.api as sm  # slow to import, and only fitting needs it

        design, y = self.design(table), numbers(table, outcome)
        if self.link != "identity":
            refuse(table, (y != 0) & (y != 1), "it must be 0 or 1", outcome)
        # The solvers work on columns of like size, so that an income in cents does no harm.
        scale = np.maximum(np.abs(design).max(axis=0, initial=0), np.finfo(float).tiny)
        if len(y) <= design.shape[1] or np.ptp(y) == 0 or np.linalg.matrix_rank(design / scale) < design.shape[1]:
            raise NotEnoughData(
                f'"{outcome}" cannot be explained from {len(y):,} rows: it must vary, there must be more rows than '
                "features, and no feature may be constant or repeat others."
            )
        if self.link == "identity":
            result, self.converged_ = sm.OLS(y, design / scale).fit(), True
        else:
            result = _fit_binary({"logit": sm.Logit, "probit": sm.Probit}[self.link](y, design / scale), outcome)
            self.converged_ = bool(result.mle_retvals["converged"])
        self.covariance_ = result.cov_params() / np.outer(scale, scale)
        self._set_parameters(result.params / scale, np.sqrt(np.diag(self.covariance_)))
        self.log_likelihood_, self.customers_, self.notes_ = float(result.llf), len(y), []
        if not self.converged_:
            self._note(f'Some feature all but decides "{outcome}". Check that each is known beforehand.')
        return self

    def predict(self, table: pd.DataFrame) -> pd.Series:
        """The expected outcome, which for a yes-or-no outcome is its chance."""
        inverse = {"identity": np.asarray, "logit": special.expit, "probit": special.ndtr}[self.link]
        return pd.Series(inverse(self.index(table)), table.index, name="expected")

    def index(self, table: pd.DataFrame) -> np.ndarray:
        return self.design(table) @ self.params_.to_numpy()

    def design(self, table: pd.DataFrame) -> np.ndarray:
        return np.column_stack([np.ones(len(table)), *(numbers(table, name) for name in self.features)])

    def _parameter_names(self) -> list[str]:
        return ["intercept", *self.features]


class Heckman(Estimator):
    """Heckman's (1979) two steps: a probit of who converts, then its inverse Mills ratio in the model of value.

    With `link="probit"` the value is a yes-or-no outcome and the second step a probit (Van de Ven and Van Praag, 1981).
    Standard errors allow for the first step being estimated. A fit also leaves `selection_`, the first step, and
    `uncorrected_`, the second without the ratio.
    """

    name = "heckman"
    parameters = ()
    settings = ("conversion_features", "value_features", "link")
    learnt = ("selection_params_", "sigma_", "rho_")

    def __init__(
        self, conversion_features: Sequence[str] = (), value_features: Sequence[str] = (), link: Link = "identity"
    ) -> None:
        if link not in ("identity", "probit"):
            raise ValueError(f'link = "{link}": it must be "identity" or "probit".')
        self.conversion_features, self.value_features, self.link = list(conversion_features), list(value_features), link
        self.sigma_: float | None = None
        self.rho_: float | None = None

    def fit(self, table: pd.DataFrame, converted: str, value: str) -> Self:
        self.selection_ = Regression(self.conversion_features, "probit").fit(table, converted)
        self.selection_params_ = self.selection_.params_.tolist()
        # Converts whose value is not known yet teach the first step only.
        seen = self._with_ratio(table[(numbers(table, converted) == 1) & table[value].notna()])
        self.uncorrected_ = Regression(self.value_features, self.link).fit(seen, value)
        second = Regression([*self.value_features, MILLS], self.link).fit(seen, value)
        covariance = self._corrected_covariance(second, seen, numbers(seen, value))
        self._set_parameters(second.params_.to_numpy(), np.sqrt(np.diag(covariance)))
        self.converged_ = self.selection_.converged_ and second.converged_
        self.log_likelihood_, self.customers_, self.notes_ = second.log_likelihood_, len(seen), []
        if not self._drives_conversion_alone():
            self._note(
                "No variable drives conversion alone, so the correction rests on the shape of the normal curve and is "
                "fragile. Add to conversion_features one that moves conversion but not value, such as a random offer."
            )
        return self

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """The chance of converting, and the value to expect of someone who does."""
        second = _known([*self.value_features, MILLS], self.link, self.params_.tolist())
        chance, value = self._first_step().predict(table), second.predict(self._with_ratio(table))
        return pd.DataFrame({"p_convert": chance, "value_if_converted": value})

    def _corrected_covariance(self, second: Regression, seen: pd.DataFrame, y: np.ndarray) -> np.ndarray:
        x, z = second.design(seen), self.selection_.design(seen)
        ratio, effect, index = seen[MILLS].to_numpy(), second.params_[MILLS], second.index(seen)
        shrinkage = ratio * (ratio + self.selection_.index(seen))  # minus the ratio's slope
        if self.link == "probit":  # Murphy and Topel (1985)
            weight, bread = _mills(index) * _mills(-index), second.covariance_
            own = bread
        else:
            self.sigma_ = float(np.sqrt(np.mean((y - index) ** 2) + shrinkage.mean() * effect**2))
            self.rho_ = float(np.clip(effect / self.sigma_, -1, 1))  # two steps do not keep it within bounds
            weight, bread = np.ones(len(y)), np.linalg.inv(x.T @ x)
            own = self.sigma_**2 * bread @ (x.T * (1 - self.rho_**2 * shrinkage)) @ x @ bread
        by_first_step = effect * bread @ (x.T * weight * shrinkage) @ z
        return own + by_first_step @ self.selection_.covariance_ @ by_first_step.T

    def _drives_conversion_alone(self) -> bool:
        """Whether the features left out of the second step matter in the first: a Wald test at 5%."""
        alone = [1 + n for n, name in enumerate(self.conversion_features) if name not in self.value_features]
        effects = self.selection_.params_.to_numpy()[alone]
        wald = effects @ np.linalg.solve(self.selection_.covariance_[np.ix_(alone, alone)], effects)
        return bool(alone) and special.chdtrc(len(alone), wald) < 0.05

    def _first_step(self) -> Regression:
        return _known(self.conversion_features, "probit", self.selection_params_)

    def _with_ratio(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(**{MILLS: _mills(self._first_step().index(table))})

    def _parameter_names(self) -> list[str]:
        return ["intercept", *self.value_features, MILLS]


def _known(features: list[str], link: Link, estimates: list[float]) -> Regression:
    model = Regression(features, link)
    model._set_parameters(np.array(estimates), np.full(len(estimates), np.nan))
    return model


def _mills(index: np.ndarray) -> np.ndarray:
    # Density over distribution, in a form that does not divide 0 by 0 for an unlikely convert.
    return np.sqrt(2 / np.pi) / special.erfcx(-index / np.sqrt(2))


def _fit_binary(model: Any, outcome: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # failure to converge is reported from the result
        try:
            result = model.fit(disp=False)
            if np.isfinite(result.bse).all() and np.abs(result.predict() - model.endog).max() > 1e-3:
                return result
        except np.linalg.LinAlgError:
            pass
    raise NotEnoughData(f'The features give "{outcome}" away. Use only what is known beforehand, or more rows.')
