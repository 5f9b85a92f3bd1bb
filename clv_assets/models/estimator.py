"""What every estimator shares: its parameters, their uncertainty, and JSON."""

import json
import warnings
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from clv_assets.models.errors import ModelWarning
from clv_assets.models.lifetimes_export import as_fitter

Z_95 = 1.959963984540054


class Estimator:
    name: ClassVar[str]
    parameters: ClassVar[tuple[str, ...]]  # all positive; covariates' coefficients follow them in params_
    settings: ClassVar[tuple[str, ...]] = ()  # the constructor's arguments
    learnt: ClassVar[tuple[str, ...]] = ()  # what else a fit learns

    params_: pd.Series
    std_errors_: pd.Series
    log_likelihood_: float | None = None
    converged_: bool | None = None
    customers_: int | None = None
    notes_: list[str]

    @classmethod
    def from_params(cls, **params: Any) -> Self:
        """A model with the given parameters, in days, and any of the constructor's settings."""
        model = cls(**{name: params.pop(name) for name in cls.settings if name in params})
        names = model._parameter_names()
        if set(params) != set(names):
            raise ValueError(f"{cls.__name__} needs the parameters {', '.join(names)}; got {', '.join(params)}.")
        for name, value in params.items():
            if not np.isfinite(value) or (name in cls.parameters and value <= 0):
                raise ValueError(f"{name} = {value}: it must be finite{' and above 0' * (name in cls.parameters)}.")
        model._set_parameters(np.array([params[name] for name in names]), np.full(len(names), np.nan))
        model.notes_ = []
        return model

    def summary(self) -> pd.DataFrame:
        """Estimates with standard errors and 95% intervals. These are missing where the data do not pin one down."""
        estimate, reach = self.params_, Z_95 * self.std_errors_
        table = pd.DataFrame({"estimate": estimate, "std_error": self.std_errors_})
        table["ci_low"], table["ci_high"] = estimate - reach, estimate + reach
        positive = list(self.parameters)  # their intervals are formed on the log scale, and so stay above 0
        factor = np.exp(reach[positive] / estimate[positive])
        table.loc[positive, "ci_low"] = estimate[positive] / factor
        table.loc[positive, "ci_high"] = estimate[positive] * factor
        return table.rename_axis("parameter")

    def to_json(self) -> str:
        state = {
            "model": self.name,
            "settings": {name: getattr(self, name) for name in self.settings},
            "params": self.params_.to_dict(),
            "std_errors": self.std_errors_.dropna().to_dict(),
            "fit": {name: getattr(self, name) for name in self._fit_attributes()},
        }
        return json.dumps(state, indent=2, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        state = json.loads(text)
        if state.get("model") != cls.name:
            raise ValueError(f'This JSON holds the model "{state.get("model")}", not "{cls.name}".')
        model = cls(**state["settings"])
        names = model._parameter_names()
        errors = [state["std_errors"].get(name, np.nan) for name in names]
        model._set_parameters(np.array([state["params"][name] for name in names]), np.array(errors))
        for name in cls._fit_attributes():
            setattr(model, name, state["fit"][name])
        return model

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.from_json(Path(path).read_text(encoding="utf-8"))

    def to_lifetimes(self, rfm: pd.DataFrame | None = None) -> Any:
        """The lifetimes fitter with these parameters. Its plots also need the customers: pass `rfm` for those."""
        return as_fitter(self, rfm)

    def __repr__(self) -> str:
        values = getattr(self, "params_", {})
        return f"{type(self).__name__}({', '.join(f'{name}={value:.5g}' for name, value in values.items())})"

    def __getattr__(self, name: str) -> Any:
        hint = ": call fit() or from_params() first" if name in ("params_", "std_errors_", "notes_") else ""
        raise AttributeError(f"{type(self).__name__} has no {name}{hint}")

    @classmethod
    def _fit_attributes(cls) -> tuple[str, ...]:
        return "log_likelihood_", "converged_", "customers_", "notes_", *cls.learnt

    def _parameter_names(self) -> list[str]:
        return list(self.parameters)

    def _set_parameters(self, estimates: np.ndarray, std_errors: np.ndarray) -> None:
        self.params_ = pd.Series(estimates, self._parameter_names(), dtype=float)
        self.std_errors_ = pd.Series(std_errors, self._parameter_names(), dtype=float)

    def _note(self, text: str, category: type[ModelWarning] = ModelWarning) -> None:
        self.notes_.append(text)
        warnings.warn(text, category, stacklevel=4)
