"""An estimator with the encoding of its features, so that the tracked model reads prospects as users have them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from sys import float_info
from typing import Self

import pandas as pd

from clv_assets.models.encoding import Encoding
from clv_assets.models.selection import Heckman, Regression


def learn_encoding(prospects: pd.DataFrame, features: Sequence[str]) -> Encoding:
    """Numbers stay as they are, so that the estimates are those of any statistics package."""
    encoding = Encoding.learn(prospects, features)
    unclipped = {name: [-float_info.max, middle, float_info.max] for name, (_, middle, _) in encoding.numbers.items()}
    return replace(encoding, numbers=unclipped)


def encoded(prospects: pd.DataFrame, encodings: Sequence[Encoding]) -> pd.DataFrame:
    columns = {name: values for it in encodings for name, values in zip(it.names, it.matrix(prospects).T, strict=True)}
    return pd.DataFrame(columns, prospects.index)


@dataclass(frozen=True)
class ProspectModel:
    estimator: Regression | Heckman
    encodings: Sequence[Encoding]

    def predict(self, prospects: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.estimator.predict(encoded(prospects, self.encodings)))

    def save(self, path: Path) -> None:
        state = {"estimator": json.loads(self.estimator.to_json()), "encodings": list(map(asdict, self.encodings))}
        path.write_text(json.dumps(state), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        state = json.loads(path.read_text(encoding="utf-8"))
        kind = Heckman if state["estimator"]["model"] == Heckman.name else Regression
        return cls(kind.from_json(json.dumps(state["estimator"])), [Encoding(**it) for it in state["encodings"]])
