"""The interface of the purchase models. A subclass supplies the formulas."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clv_assets.models.errors import NotEnoughData, ShortHistoryWarning
from clv_assets.models.estimator import Estimator
from clv_assets.models.histories import Histories, Parameter, distinct_rows, thinned
from clv_assets.models.inputs import duration, durations, numbers
from clv_assets.models.likelihood import fit_likelihood, individual_parameters
from clv_assets.models.simulation import summarize_repeats
from clv_assets.models.value import DAYS_PER_MONTH

FEWEST_REPEAT_BUYERS, FEW_REPEAT_BUYERS = 2, 30
Profiles: TypeAlias = Mapping[str, ArrayLike] | pd.DataFrame | None


class PurchaseModel(Estimator, ABC):
    """Reads `frequency`, `recency_days` and `age_days`, and the numeric columns named in `covariates`."""

    settings: ClassVar[tuple[str, ...]] = ("covariates",)
    learnt: ClassVar[tuple[str, ...]] = ("covariate_means_",)
    unit: ClassVar[str] = "days"  # of recency and age
    period_days = 1.0  # the length of that unit

    def __init__(self, covariates: Sequence[str] = ()) -> None:
        self.covariates = [covariates] if isinstance(covariates, str) else list(dict.fromkeys(covariates))
        self.covariate_means_ = dict.fromkeys(self.covariates, 0.0)

    def fit(self, rfm: pd.DataFrame) -> Self:
        histories, _ = self._read(rfm)
        repeat_buyers = int(histories.weight @ (histories.recency > 0))
        if repeat_buyers < FEWEST_REPEAT_BUYERS:
            raise NotEnoughData(
                f"{repeat_buyers} of {len(rfm):,} customers bought again. A purchase model needs at least "
                f"{FEWEST_REPEAT_BUYERS} who did, and {FEW_REPEAT_BUYERS} or more to be of much use."
            )
        used = self._estimate(rfm, histories)
        means = np.average(histories.covariates, axis=0, weights=histories.weight)
        self.covariate_means_ = dict(zip(self.covariates, means.tolist(), strict=True))
        self.customers_, self.notes_ = len(rfm), []
        self._review(histories, used)
        return self

    def p_alive(self, rfm: pd.DataFrame) -> pd.Series:
        """The chance that each customer has not dropped out."""
        histories, place = self._read(rfm)
        return pd.Series(self._p_alive(histories)[place], rfm.index, name="p_alive")

    def expected_purchases(self, rfm: pd.DataFrame, days: float) -> pd.Series:
        return pd.Series(self.cumulative_purchases(rfm, [days])[:, 0], rfm.index, name="expected_purchases")

    def cumulative_purchases(self, rfm: pd.DataFrame, days: ArrayLike) -> np.ndarray:
        """Expected purchases up to each of `days`, as an array of (customers, len(days))."""
        histories, place = self._read(rfm)
        return self._purchases(histories, durations(days))[place]

    def weighted_purchases(self, rfm: pd.DataFrame, days: ArrayLike, weights: ArrayLike) -> np.ndarray:
        """`np.diff(cumulative_purchases(rfm, days), prepend=0) @ weights`, without building that array.

        `weights` has one row for each period that ends at one of `days`: its discount or seasonal factor, say.
        """
        histories, place = self._read(rfm)
        by_end = -np.diff(np.asarray(weights, dtype=float), axis=0, append=0)
        return self._purchases(histories, durations(days), by_end)[place]

    def p_purchase(self, rfm: pd.DataFrame, days: float) -> pd.Series:
        """The chance of at least one purchase in the next `days`."""
        histories, place = self._read(rfm)
        return pd.Series(self._p_at_least(histories, duration(days), 1)[place], rfm.index, name="p_purchase")

    def purchase_distribution(self, rfm: pd.DataFrame, days: float, up_to: int = 10) -> pd.DataFrame:
        """The chances of 0, 1, ... purchases in the next `days`. The last column is `up_to` or more."""
        histories, place = self._read(rfm)
        return pd.DataFrame(self._distribution(histories, duration(days), up_to)[place], rfm.index).rename_axis(
            columns="purchases"
        )

    def predict(self, rfm: pd.DataFrame) -> pd.DataFrame:
        """P(alive), and the chance and the expected number of purchases over 1, 3 and 12 average months."""
        histories, place = self._read(rfm)
        columns = {"p_alive": self._p_alive(histories)}
        months = np.array([1, 3, 12])
        for count, expected in zip(months, self._purchases(histories, months * DAYS_PER_MONTH).T, strict=True):
            columns[f"p_purchase_{count}m"] = self._p_at_least(histories, count * DAYS_PER_MONTH, 1)
            columns[f"expected_purchases_{count}m"] = expected
        return pd.DataFrame({name: values[place] for name, values in columns.items()}, rfm.index)

    def new_customer_purchases(self, days: ArrayLike, covariates: Profiles = None) -> float | np.ndarray:
        """Expected repeat purchases within `days` of the first. Covariates default to the fitted customers' means."""
        return self._purchases(self._newcomers(covariates), durations(days)).reshape(np.shape(days))[()]

    def new_customer_p_purchase(self, days: ArrayLike, covariates: Profiles = None) -> float | np.ndarray:
        newcomer = self._newcomers(covariates)
        return np.reshape([self._p_at_least(newcomer, span, 1) for span in durations(days)], np.shape(days))[()]

    def new_customer_distribution(self, days: float, up_to: int = 10, covariates: Profiles = None) -> pd.Series:
        chances = self._distribution(self._newcomers(covariates), duration(days), up_to)[0]
        return pd.Series(chances, name="probability").rename_axis("purchases")

    def expected_frequencies(self, rfm: pd.DataFrame, up_to: int) -> np.ndarray:
        """How many customers of these ages should have made 0, 1, ... `up_to` or more repeat purchases."""
        histories, _ = self._read(rfm)
        rows, place = distinct_rows(histories.age, *histories.covariates.T)
        newcomers, days = Histories.new(histories.covariates[rows]), histories.age[rows] * self.period_days
        return np.bincount(place, histories.weight) @ self._distribution(newcomers, days, up_to)

    def mean_customer_purchases(self, rfm: pd.DataFrame, days: ArrayLike) -> np.ndarray:
        """`new_customer_purchases`, averaged over the mix of covariates in `rfm` (an even sample of 1,000)."""
        histories, _ = self._read(rfm)
        rows, place = distinct_rows(np.zeros(len(histories)), *histories.covariates.T)
        drawn, weight = thinned(np.bincount(place, histories.weight), 1000)
        newcomers = Histories.new(histories.covariates[rows[drawn]])
        return weight @ self._purchases(newcomers, durations(days)) / len(rfm)

    def simulate_purchases(
        self, customers: int, days: ArrayLike, seed: int = 0, covariates: Profiles = None
    ) -> pd.DataFrame:
        """Repeat purchases of new customers 0, 1, ..., each watched for `days`: `customer_id`, `days_since_first`.

        `days` and each of the `covariates` is one number, or one for each customer.
        """
        ages = np.broadcast_to(durations(days), customers)
        customer, time = self._draw(self._newcomers(covariates, customers), ages, np.random.default_rng(seed))
        return pd.DataFrame({"customer_id": customer, "days_since_first": time})

    def simulate(self, customers: int, days: ArrayLike, seed: int = 0, covariates: Profiles = None) -> pd.DataFrame:
        """The customers of `simulate_purchases`, as a table that `fit` reads."""
        log = self.simulate_purchases(customers, days, seed, covariates)
        table = summarize_repeats(log["customer_id"].to_numpy(), log["days_since_first"].to_numpy(), customers)
        table[f"recency_{self.unit}"] = self._in_unit(table.pop("last"))
        table[f"age_{self.unit}"] = self._in_unit(np.broadcast_to(durations(days), customers))
        table.update(zip(self.covariates, self._newcomers(covariates, customers).covariates.T, strict=True))
        return pd.DataFrame(table).rename_axis("customer_id")

    def _read(self, rfm: pd.DataFrame) -> tuple[Histories, np.ndarray]:
        return Histories.read(rfm, self.covariates, self.unit)

    def _in_unit(self, days: np.ndarray) -> np.ndarray:
        return days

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
        repeaters = histories.weight * (histories.frequency > 0)
        if repeaters.sum() < FEW_REPEAT_BUYERS:
            self._note(f"Only {repeaters.sum():.0f} customers bought again, so the forecasts are rough.")
        watched = np.average(histories.age, weights=repeaters)
        gap = repeaters @ histories.recency / (repeaters @ histories.frequency)
        if watched < 3 * gap:
            self._note(
                f"The history is shorter than three typical gaps between purchases: repeat buyers have been watched "
                f"for {watched:.3g} {self.unit} on average, and a gap is {gap:.3g}. A pause cannot yet be told from "
                "leaving. Use a longer history, or trust short horizons only.",
                ShortHistoryWarning,
            )

    def _parameter_names(self) -> list[str]:
        return [*self.parameters, *(f"{part}_{name}" for part in ("purchasing", "dropout") for name in self.covariates)]

    def _individual(self, histories: Histories) -> list[Parameter]:
        values = self.params_.to_numpy()
        return individual_parameters(values[:4], values[4:], histories.covariates)

    def _newcomers(self, covariates: Profiles, customers: int = 1) -> Histories:
        profile = self.covariate_means_ | dict({} if covariates is None else covariates)
        if unknown := [name for name in profile if name not in self.covariates]:
            raise ValueError(f"This model's covariates are {self.covariates}; it does not know {unknown}.")
        table = pd.DataFrame({name: np.broadcast_to(value, customers) for name, value in profile.items()})
        return Histories.new(
            np.reshape([numbers(table, name) for name in self.covariates], (len(profile), customers)).T
        )

    def _distribution(self, histories: Histories, days: Parameter, up_to: int) -> np.ndarray:
        tails = [np.ones(len(histories)), *(self._p_at_least(histories, days, n) for n in range(1, up_to + 1))]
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
    def _p_at_least(self, histories: Histories, days: Parameter, purchases: int) -> np.ndarray: ...

    @abstractmethod
    def _draw(self, newcomers: Histories, days: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The customer and the time of every repeat purchase, sorted."""
