"""One customer's history, standing and forecast."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.results import Results
from clv_assets.core.store import Outputs
from clv_assets.forecasts.baseline import Baseline
from clv_assets.models.diagnostics import customer_path

# What somebody can be to the business, and the tables that say so. The first of them must have their row.
ROLES = {
    "buyer": ("customer_scores", "rfm", "customer_segments"),
    "subscriber": ("subscription_scores", "customer_segments"),
    "buyer of the brand's category": ("brand_scores",),
}


@dataclass(frozen=True)
class Customer:
    roles: dict[str, dict[str, Any]]  # Their rows of each role's tables, without the NULLs.
    history: pd.DataFrame  # day, kind, amount

    @classmethod
    def find(cls, results: Results, customer_id: str) -> Self:
        roles = {}
        for role, (own, *others) in ROLES.items():
            if facts := _row(results, own, customer_id):
                roles[role] = facts | {
                    name: it for table in others for name, it in _row(results, table, customer_id).items()
                }
        if facts := roles.get("subscriber", {}):
            facts["rfm_segment"] = facts["subscriber_segment"]
            for name in ("cluster", "engagement_score") if "buyer" in roles else ():
                facts.pop(name, None)
        if not roles:
            raise InputError(f'There is no customer "{customer_id}" in these results.{_hint(results, customer_id)}')
        statement = """
            SELECT day, 'purchase' AS kind, amount FROM purchases WHERE customer_id = $id
            UNION ALL SELECT day, 'refund', amount FROM refunds WHERE customer_id = $id ORDER BY day, kind"""
        return cls(roles, results.df(statement, id=customer_id) if "buyer" in roles else pd.DataFrame())

    def p_alive_path(self, results: Results, out: Path) -> tuple[str, pd.DataFrame] | None:
        """Under the purchase model that fits best. Not BG/NBD, in which nobody leaves before a second purchase."""
        if self.history.empty or not results.has("model_fits"):
            return None
        name = results.value(
            """SELECT model FROM model_fits WHERE model IN ('bg_bb', 'mbg_nbd', 'mbg_cnbd_k', 'pareto_nbd')
               ORDER BY model = 'bg_bb' DESC, log_likelihood DESC, model LIMIT 1"""
        )
        if not name or name not in (stored := Outputs(out / "assets" / name)):
            return None
        days = self.history["day"][self.history["kind"] == "purchase"]
        model = stored.model(name)
        path = customer_path(model, days, pd.Timestamp(results.as_of) - pd.Timedelta(days=1))
        # In the sense of the published p_alive, which is stricter than the model's own: buying again some day.
        bought, age = path["purchased"], np.arange(len(path))
        then = {"frequency": bought.cumsum() - 1, f"recency_{model.unit}": (age * bought).cummax()}
        table = pd.DataFrame(then | {f"age_{model.unit}": age} | model.covariate_means_)
        baseline = Baseline({name: model}, {name: 1}, None)
        return name, path.assign(p_alive=baseline.p_alive(table.assign(frequency_periods=table["frequency"])))


def _row(results: Results, table: str, customer_id: str) -> dict[str, Any]:
    rows = results.df(f"FROM {table} WHERE customer_id = $id", id=customer_id) if results.has(table) else pd.DataFrame()
    return rows.iloc[0].dropna().to_dict() if len(rows) else {}


def _hint(results: Results, customer_id: str) -> str:
    if not results.has("customer_segments"):
        return ""
    alike = results.value(
        "SELECT min(customer_id) FROM customer_segments WHERE ltrim(lower(customer_id), '0') IN ($id, $id || '.0')",
        id=customer_id.strip().lower().lstrip("0"),
    )
    return f' Ids are text, exactly as given: try "{alike}".' if alike else " Ids are text, exactly as given."
