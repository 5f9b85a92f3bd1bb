"""The interface of the continuous-time purchase models. A subclass supplies the formulas."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clv_assets.models.errors import NotEnoughData, ShortHistoryWarning
from clv_assets.models.estimator import Estimator
from clv_assets.models.histories import Histories, Parameter
from clv_assets.models.inputs import durations
from clv_assets.models.likelihood import fit_likelihood, individual_parameters
from clv_assets.models.value import DAYS_PER_MONTH

FEWEST_REPEAT_BUYERS = 2
Profile = Mapping[str, float] | None


class PurchaseModel(Estimator, ABC):
    """Reads `frequency`, `recency_days` and `age_days`, and the numeric columns named in `covariates`."""

    settings: ClassVar[tuple[str, ...]] = ("covariates",)
    learnt: ClassVar[tuple[str, ...]] = ("covariate_means_",)

    def __init__(self, covariates: Sequence[str] = ()) -> None:
        self.covariates = [covariates] if isinstance(covariates, str) else list(dict.fromkeys(covariates))
        self.covariate_means_ = dict.fromkeys(self.covariates, 0.0)

    def fit(self, rfm: pd.DataFrame) -> Self:
        histories, _ = Histories.read(rfm, self.covariates)
        repeat_buyers = int(histories.weight @ (histories.recency > 0))
        if repeat_buyers < FEWEST_REPEAT_BUYERS:
            raise NotEnoughData(
                f"{repeat_buyers} of {len(rfm):,} customers bought again. A purchase model needs at least "
                f"{FEWEST_REPEAT_BUYERS} who did, and about 100 to be dependable."
            )
        used = self._estimate(rfm, histories)
        means = np.average(histories.covariates, axis=0, weights=histories.weight)
        self.covariate_means_ = dict(zip(self.covariates, means.tolist(), strict=True))
        self.customers_, self.notes_ = len(rfm), []
        self._review(histories, used)
        return self

    def p_alive(self, rfm: pd.DataFrame) -> pd.Series:
        """The chance that each customer has not dropped out."""
        histories, place = Histories.read(rfm, self.covariates)
        return pd.Series(self._p_alive(histories)[place], rfm.index, name="p_alive")

    def expected_purchases(self, rfm: pd.DataFrame, days: float) -> pd.Series:
        return pd.Series(self.cumulative_purchases(rfm, [days])[:, 0], rfm.index, name="expected_purchases")

    def cumulative_purchases(self, rfm: pd.DataFrame, days: ArrayLike) -> np.ndarray:
        """Expected purchases up to each of `days`, as an array of (customers, len(days))."""
        histories, place = Histories.read(rfm, self.covariates)
        return self._purchases(histories, durations(days))[place]

    def weighted_purchases(self, rfm: pd.DataFrame, days: ArrayLike, weights: ArrayLike) -> np.ndarray:
        """`np.diff(cumulative_purchases(rfm, days), prepend=0) @ weights`, without building that array.

        `weights` has one row for each period that ends at one of `days`: its discount or seasonal factor, say.
        """
        histories, place = Histories.read(rfm, self.covariates)
        by_end = -np.diff(np.asarray(weights, dtype=float), axis=0, append=0)
        return self._purchases(histories, durations(days), by_end)[place]

    def p_purchase(self, rfm: pd.DataFrame, days: float) -> pd.Series:
        """The chance of at least one purchase in the next `days`."""
        histories, place = Histories.read(rfm, self.covariates)
        return pd.Series(self._p_at_least(histories, durations([days])[0], 1)[place], rfm.index, name="p_purchase")

    def purchase_distribution(self, rfm: pd.DataFrame, days: float, up_to: int = 10) -> pd.DataFrame:
        """The chances of 0, 1, ... purchases in the next `days`. The last column is `up_to` or more."""
        histories, place = Histories.read(rfm, self.covariates)
        return pd.DataFrame(self._distribution(histories, days, up_to)[place], rfm.index).rename_axis(
            columns="purchases"
        )

    def predict(self, rfm: pd.DataFrame) -> pd.DataFrame:
        """P(alive), and the chance and the expected number of purchases over 1, 3 and 12 average months."""
        histories, place = Histories.read(rfm, self.covariates)
        columns = {"p_alive": self._p_alive(histories)}
        months = np.array([1, 3, 12])
        for count, expected in zip(months, self._purchases(histories, months * DAYS_PER_MONTH).T, strict=True):
            columns[f"p_purchase_{count}m"] = self._p_at_least(histories, count * DAYS_PER_MONTH, 1)
            columns[f"expected_purchases_{count}m"] = expected
        return pd.DataFrame({name: values[place] for name, values in columns.items()}, rfm.index)

    def new_customer_purchases(self, days: ArrayLike, covariates: Profile = None) -> float | np.ndarray:
        """Expected repeat purchases within `days` of the first. Covariates default to the fitted customers' means."""
        return self._purchases(self._newcomer(covariates), durations(days)).reshape(np.shape(days))[()]

    def new_customer_p_purchase(self, days: ArrayLike, covariates: Profile = None) -> float | np.ndarray:
        newcomer = self._newcomer(covariates)
        return np.reshape([self._p_at_least(newcomer, span, 1) for span in durations(days)], np.shape(days))[()]

    def new_customer_distribution(self, days: float, up_to: int = 10, covariates: Profile = None) -> pd.Series:
        chances = self._distribution(self._newcomer(covariates), days, up_to)[0]
        return pd.Series(chances, name="probability").rename_axis("purchases")

    def _estimate(self, rfm: pd.DataFrame, histories: Histories) -> np.ndarray:
        """Set the parameters and the likelihood. Returns which covariates were used."""
        gap = histories.weight @ histories.age / (histories.weight @ histories.frequency)
        optimum, used = fit_likelihood(self._likelihood, histories, *self._search_space(gap))
        estimates = np.concatenate([np.exp(optimum.point[:4]), optimum.point[4:]])
        errors = np.sqrt(np.diag(optimum.covariance))
        errors[:4] *= estimates[:4]
        self._set_parameters(estimates, errors)
        self.log_likelihood_, self.converged_ = float(optimum.log_likelihood), optimum.converged
        return used

    def _review(self, histories: Histories, used: np.ndarray) -> None:
        if not used.all():
            names = ", ".join(np.array(self.covariates)[~used])
            self._note(f"Covariates that are constant, or repeat others, were given no effect: {names}.")
        if not self.converged_:
            self._note("The likelihood was still rising when the search ended. Check this model against a holdout.")
        # Time watched per repeat purchase among repeat buyers: finished gaps alone are always short in a short history.
        weight = histories.weight * (histories.frequency > 0)
        gap, span = weight @ histories.age / (weight @ histories.frequency), histories.age.max()
        if span < 3 * gap:
            self._note(
                f"The history ({span:.0f} days) is shorter than three typical gaps between purchases ({gap:.0f} days "
                "each), so a pause cannot be told from leaving. Use a longer history, or trust short horizons only.",
                ShortHistoryWarning,
            )

    def _parameter_names(self) -> list[str]:
        return [*self.parameters, *(f"{part}_{name}" for part in ("purchasing", "dropout") for name in self.covariates)]

    def _individual(self, histories: Histories) -> list[Parameter]:
        values = self.params_.to_numpy()
        return individual_parameters(values[:4], values[4:], histories.covariates)

    def _newcomer(self, covariates: Profile) -> Histories:
        profile = self.covariate_means_ | dict(covariates or {})
        if len(profile) > len(self.covariates):
            raise ValueError(f"This model's covariates are {self.covariates}, not {list(covariates or {})}.")
        return Histories.new(np.array([[profile[name] for name in self.covariates]], dtype=float))

    def _distribution(self, histories: Histories, days: float, up_to: int) -> np.ndarray:
        span = durations([days])[0]
        tails = [np.ones(len(histories)), *(self._p_at_least(histories, span, n) for n in range(1, up_to + 1))]
        return np.abs(np.diff(np.minimum.accumulate(tails), axis=0, append=0)).T

    @abstractmethod
    def _likelihood(self, params: Sequence[Parameter], histories: Histories) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each row's log-likelihood, and its derivatives by the log parameters."""

    @abstractmethod
    def _search_space(self, gap: float) -> tuple[list[np.ndarray], np.ndarray]:
        """Starting points and bounds for the log parameters, given the mean days per repeat purchase."""

    @abstractmethod
    def _p_alive(self, histories: Histories) -> np.ndarray: ...

    @abstractmethod
    def _purchases(self, histories: Histories, days: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Expected purchases as (rows, days), multiplied into `weights` if there are any."""

    @abstractmethod
    def _p_at_least(self, histories: Histories, days: float, purchases: int) -> np.ndarray: ...
