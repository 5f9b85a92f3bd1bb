"""A fitted model, as an asset hands it over to be stored and tracked."""

import importlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self

import pandas as pd


class Model(Protocol):
    """A class of this package that saves itself, without pickle or customer rows, to one file."""

    def predict(self, table: pd.DataFrame, /) -> pd.DataFrame: ...
    def save(self, path: Path, /) -> None: ...
    @classmethod
    def load(cls, path: Path, /) -> Self: ...


@dataclass(frozen=True)
class Fit:
    """Becomes an MLflow run, and rows of `model_fits` and `model_parameters`, under its key in the asset's output."""

    model: Model
    data: pd.DataFrame  # What it learnt from. Only a fingerprint and the row count are kept.
    parameters: pd.DataFrame | None = None  # Indexed by parameter: estimate, and maybe std_error, ci_low, ci_high.
    log_likelihood: float | None = None
    converged: bool = True
    metrics: Mapping[str, float] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    champion: bool = False  # Part of the published forecast: registered in MLflow under the alias `champion`.


def save_model(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True)
    model.save(folder / "model")
    (folder / "class.json").write_text(json.dumps([type(model).__module__, type(model).__name__]))


def load_model(folder: Path) -> Any:
    module, name = json.loads((folder / "class.json").read_text())
    if not module.startswith("clv_assets."):
        raise ValueError(f"{folder} names {module}, which is not part of clv-assets.")
    return getattr(importlib.import_module(module), name).load(folder / "model")


def _load_pyfunc(path: str) -> Any:
    """MLflow calls this by name: this module is the `loader_module` of every tracked model."""
    return load_model(Path(path))
