"""The library's diagnostics of today's fits, as the rows of this domain's tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import pandas as pd

from clv_assets.core.sampling import lowest_md5
from clv_assets.core.shared_tables import notes
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.models import BetaGeoBetaBinomial, NotEnoughData, diagnostics
from clv_assets.models.purchase_model import PurchaseModel
from clv_assets.purchase_models.covariates import with_covariates
from clv_assets.purchase_models.fitting import learnt_from, quiet_fit
from clv_assets.purchase_models.periods import SQL, next_opportunity, period_rfm
from clv_assets.purchases.history import History

MOST_CUSTOMERS = 50_000
YEAR_DAYS = 365


@dataclass(frozen=True)
class Diagnosis:
    history: History
    attributes: pd.DataFrame  # The encoded covariates, by customer_id.

    @classmethod
    def of(cls, history: History, rfm: Table, customers: Table | None, covariates: Sequence[str]) -> "Diagnosis":
        """On a sample, if the base is large."""
        attributes = pd.DataFrame()
        if covariates:  # Encoded as they were for the fits.
            table, columns, _ = with_covariates(learnt_from(rfm, "customer_id"), customers, covariates)
            attributes = table.set_index("customer_id")[columns]
        return cls(history.among(lowest_md5(rfm, MOST_CUSTOMERS).table()), attributes)

    def tables(self, models: Sequence[PurchaseModel]) -> dict[str, pd.DataFrame]:
        parts = defaultdict(list)
        for model in models:
            for name, rows in [*self._as_fitted(model), *self._against_holdout(model)]:
                parts[name].append(rows.reset_index().assign(model=model.name))
        return {name: pd.concat(rows, ignore_index=True) for name, rows in parts.items()}

    def _as_fitted(self, model: PurchaseModel) -> Iterator[tuple[str, pd.DataFrame]]:
        rfm, end = self._today, self.history.as_of
        if isinstance(model, BetaGeoBetaBinomial):
            rfm = period_rfm(self.history.purchases, end, model.period).join(self.attributes)
            end = next_opportunity(self.history.purchases, end, model.period)
        yield "model_repeat_counts", diagnostics.repeat_purchases(model, rfm)

        matrices = {
            "p_alive": diagnostics.p_alive_matrix(model, rfm),
            "expected_purchases_12m": diagnostics.frequency_recency_matrix(model, rfm, YEAR_DAYS),
        }
        cells = pd.DataFrame({name: matrix.stack() for name, matrix in matrices.items()}).dropna()
        in_days = cells.rename(lambda recency: round(recency * model.period_days), level=0)
        yield "model_matrices", in_days.rename_axis(["recency_days", "frequency"])

        # Someone with a history worth drawing: the oldest with a few repeat purchases.
        ranked = rfm.assign(distance=(rfm["frequency"] - 4).abs())
        customer = ranked.sort_values(["distance", f"age_{model.unit}"], ascending=[True, False]).index[0]
        own = "SELECT day FROM purchases WHERE customer_id = $customer"
        days = Query(own, purchases=self.history.purchases, customer=customer).df()["day"]
        profile = rfm.loc[customer, model.covariates].to_dict()
        path = diagnostics.customer_path(model, days, end - timedelta(days=1), YEAR_DAYS, profile)
        path = path.rename(columns={"expected_purchases": "expected_purchases_12m"})
        yield "model_customer_path", path.assign(customer_id=customer)

    def _against_holdout(self, model: PurchaseModel) -> Iterator[tuple[str, pd.DataFrame]]:
        """Refit without the last part of the history, and forecast that part."""
        if isinstance(model, BetaGeoBetaBinomial) or not self._holdout_days:
            return
        rfm, holdout, repeats = self._calibration
        try:
            quiet_fit(earlier := type(model)(model.covariates), rfm)
        except NotEnoughData:
            return
        yield "model_holdout", diagnostics.holdout_by_frequency(earlier, rfm, holdout, self._holdout_days)
        weeks = diagnostics.tracking(earlier, rfm, repeats)
        split = pd.Timestamp(self.history.as_of) - timedelta(days=self._holdout_days)
        yield "model_tracking", weeks.assign(holdout=weeks.index >= split)

    @property
    def _holdout_days(self) -> int:
        """A third of the history, in whole weeks, and a year at most."""
        return min((self.history.as_of - self.history.first_day).days // 3, YEAR_DAYS) // 7 * 7

    @cached_property
    def _today(self) -> pd.DataFrame:
        return self._indexed(self.history.rfm(gaps=False))

    @cached_property
    def _calibration(self) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
        """The RFM table before the holdout, those customers' purchases in it, and their repeat purchases by day."""
        split, purchases = self.history.as_of - timedelta(days=self._holdout_days), self.history.purchases
        stored = self.history.rfm(split).table()
        rfm = self._indexed(stored)
        holdout = RowQuery(SQL / "holdout_purchases.sql", purchases=purchases, split=split).df()
        repeats = RowQuery(SQL / "repeats_by_day.sql", purchases=purchases, rfm=stored).df()
        days = pd.date_range(self.history.first_day, self.history.as_of, inclusive="left")
        return (
            rfm,
            holdout.set_index("customer_id")["purchases"].reindex(rfm.index, fill_value=0),
            repeats.set_index("day")["purchases"].reindex(days, fill_value=0),
        )

    def _indexed(self, rfm: Query | Table) -> pd.DataFrame:
        return rfm.df().set_index("customer_id").sort_index().join(self.attributes)


def merged_notes(remarks: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each remark once, with the models that made it."""
    models = defaultdict(list)
    for model, table in sorted(remarks.items()):
        for remark in table["remark"]:
            models[remark].append(model)
    return notes("purchase_models", [f"{', '.join(names)}: {remark}" for remark, names in models.items()], "warning")
