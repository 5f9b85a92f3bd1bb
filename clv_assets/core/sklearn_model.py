"""A scikit-learn estimator that can be stored and tracked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd
import skops.io

# skops loads only types that it knows or is told to trust.
_TRUSTED_PACKAGES = ("sklearn.", "numpy.", "scipy.", "clv_assets.")


@dataclass(frozen=True)
class SklearnModel:
    """Classifiers predict probabilities, never labels: `output` for two classes, `output_<class>` for more."""

    estimator: Any
    features: list[str]
    output: str

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        features = table[self.features]
        if not hasattr(self.estimator, "predict_proba"):
            return pd.DataFrame({self.output: self.estimator.predict(features)}, index=table.index)
        chances, classes = self.estimator.predict_proba(features), self.estimator.classes_
        if len(classes) == 2:
            return pd.DataFrame({self.output: chances[:, 1]}, index=table.index)
        return pd.DataFrame(chances, index=table.index, columns=[f"{self.output}_{it}" for it in classes])

    def save(self, path: Path) -> None:
        skops.io.dump(vars(self), path)

    @classmethod
    def load(cls, path: Path) -> Self:
        trusted = [name for name in skops.io.get_untrusted_types(file=path) if name.startswith(_TRUSTED_PACKAGES)]
        return cls(**skops.io.load(path, trusted=trusted))
