"""The subscriber base today, as every later step reads it."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from clv_assets.core.settings.subscriptions import Subscriptions
from clv_assets.core.store import Outputs
from clv_assets.subscriptions.contracts import as_attributes, lowest_digests
from clv_assets.subscriptions.leaks import screen

# Any other column is one of the user's attributes.
OWN_COLUMNS = (
    *("customer_id", "contract_number", "is_latest", "churned", "start_date", "end_date", "start_known", "gave_notice"),
    *("tenure_months", "observed_months", "entry_months", "ends_in_months", "monthly_revenue"),
    *("billing_months", "first_billing_months", "months_before_plan", "stratum"),
)
SHOWN_COLUMNS = ("tenure_months", "churned", "monthly_revenue", "start_date", "end_date", "entry_months", "start_known")


@dataclass(frozen=True)
class Base:
    spells: pd.DataFrame  # by customer_id, in order. One who left and came back has several.
    left_out: dict[str, str | None]  # every attribute, with the reason if it is

    @classmethod
    def screened(cls, spells: pd.DataFrame, settings: Subscriptions | None = None) -> Self:
        if "monthly_revenue" in spells and spells["monthly_revenue"].isna().all():
            spells = spells.drop(columns="monthly_revenue")
        names = [name for name in spells if name not in OWN_COLUMNS or name == "monthly_revenue"]
        latest = spells[spells["is_latest"]]
        ignore, keep = (settings.ignore, settings.keep) if settings else ([], [])
        reasons = screen(latest.loc[lowest_digests(latest.index)], [name for name in names if name not in keep])
        reasons |= dict.fromkeys(ignore, "the project file says to ignore it")
        # Revenue goes last, so that where plans fix the price it is the plans that are named as drivers.
        return cls(spells, {name: reasons.get(name) for name in sorted(names, key="monthly_revenue".__eq__)})

    @classmethod
    def of(cls, subscribers: Outputs) -> Self:
        listed = subscribers.df("subscription_attributes").sort_values("position")
        spells = as_attributes(subscribers.df("spells").set_index("customer_id"))
        reasons = [None if pd.isna(reason) else reason for reason in listed["reason"]]
        return cls(spells, dict(zip(listed["attribute"], reasons, strict=True)))

    @property
    def attributes(self) -> list[str]:
        """Those that models may use."""
        return [name for name, reason in self.left_out.items() if reason is None]

    @property
    def subscribers(self) -> pd.DataFrame:
        """One row a customer: their latest stay."""
        return self.spells[self.spells["is_latest"]]

    def left_out_by_reason(self) -> list[tuple[str, list[str]]]:
        reasons = dict.fromkeys(filter(None, self.left_out.values()))
        return [(reason, [name for name, why in self.left_out.items() if why == reason]) for reason in reasons]

    def tables(self) -> dict[str, Any]:
        reasons = pd.Series(self.left_out, dtype="string")
        listed = pd.DataFrame({"attribute": reasons.index.astype("string"), "used": reasons.isna().to_numpy()})
        shown = [name for name in dict.fromkeys([*SHOWN_COLUMNS, *self.left_out]) if name in self.spells]
        subscribers = self.subscribers[shown]
        return {
            "spells": _plain(self.spells),
            "subscribers": _plain(subscribers),
            "subscription_attributes": listed.assign(reason=reasons.array, position=range(len(listed))),
        }


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """Categories would be stored as enums, which are slow for columns of ids."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), object))
