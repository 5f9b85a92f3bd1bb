"""What the report's forecasts are counted in: revenue, or purchases where there are no amounts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BAND


@dataclass(frozen=True)
class Measure:
    name: str
    axis: str
    show: Callable[[float], str]

    @classmethod
    def of(cls, results: Results) -> Self:
        if results.value("SELECT expected_revenue FROM forecast_totals") is None:
            return cls("purchases", "Purchases", "{:,.0f}".format)
        return cls("revenue", f"Revenue ({results.currency})" if results.currency else "Revenue", results.money)

    @property
    def is_money(self) -> bool:
        return self.name == "revenue"

    @property
    def forecast_columns(self) -> tuple[str, str, str]:
        return f"expected_{self.name}", f"{self.name}_low", f"{self.name}_high"


def band(x: pd.Series, low: pd.Series, high: pd.Series) -> go.Scatter:
    outline = {"x": [*x, *x[::-1]], "y": [*high, *low[::-1]]}
    return go.Scatter(**outline, name="80% range", mode="none", fill="toself", fillcolor=BAND, hoverinfo="skip")
