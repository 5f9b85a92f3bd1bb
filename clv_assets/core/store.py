"""What assets have returned, on disk, each stamped with what it was made from."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from clv_assets.core.cache import Cache, discard
from clv_assets.core.errors import InputError
from clv_assets.core.fingerprints import code_fingerprint, data_fingerprint, digest
from clv_assets.core.fits import load_model
from clv_assets.core.project import Project
from clv_assets.core.sql import Query, Table


@dataclass(frozen=True)
class Stamp:
    version: str
    recipe: str  # The code and the settings.
    inputs: dict[str, str]  # The version of each upstream asset.


@dataclass(frozen=True)
class Outputs:
    """One asset's stored tables and models, by name."""

    folder: Path

    def __contains__(self, name: str) -> bool:
        return (self.folder / f"{name}.parquet").exists() or (self.folder / f"{name}.model").exists()

    @property
    def tables(self) -> dict[str, Table]:
        return {path.stem: Table(path) for path in sorted(self.folder.glob("*.parquet"))}

    def table(self, name: str) -> Table:
        return self.tables[name]

    def df(self, name: str) -> pd.DataFrame:
        return self.table(name).df()

    def row(self, name: str) -> dict[str, Any]:
        """A table of one row, as Python values."""
        return Query("SELECT * FROM given", given=self.table(name)).row()

    def model(self, name: str) -> Any:
        return load_model(self.folder / f"{name}.model")


class Store:
    """`DIR/assets`, with a folder for each asset."""

    def __init__(self, out: Path, project: Project) -> None:
        self.out = out
        self.project = project
        self._folder = out / "assets"

    @property
    def recipe(self) -> str:
        without_effect = {"schedule", "alerts", "memory_limit", "spark_url"}
        return digest(code_fingerprint(), self.project.model_dump_json(exclude=without_effect))

    def cache(self, name: str) -> Cache:
        return Cache(self._folder / "_cache" / name)

    def __getitem__(self, asset: str) -> Outputs:
        if self.stamp(asset) is None:
            raise InputError(f"The asset {asset} has not been materialised in {self.out}. Materialise it first.")
        return Outputs(self._folder / asset)

    def stamp(self, asset: str) -> Stamp | None:
        path = self._folder / asset / "stamp.json"
        return Stamp(**json.loads(path.read_text())) if path.exists() else None

    def put(self, asset: str, draft: Path, upstream: Iterable[str]) -> Stamp:
        """Make a finished folder the asset's. The same inputs, settings and code give the same version."""
        inputs = {name: stamp.version for name in sorted(upstream) if (stamp := self.stamp(name))}
        made_from = inputs or [data_fingerprint(table) for table in Outputs(draft).tables.values()]
        stamp = Stamp(digest(asset, self.recipe, made_from), self.recipe, inputs)
        (draft / "stamp.json").write_text(json.dumps(asdict(stamp)))
        self._folder.mkdir(exist_ok=True)
        discard(self._folder / asset)
        shutil.move(draft, self._folder / asset)
        return stamp

    def staleness(self, asset: str) -> str | None:
        """Why the asset must be materialised again, if it must."""
        if (stamp := self.stamp(asset)) is None:
            return "has not been materialised"
        if stamp.recipe != self.recipe:
            return "was made with other settings or code"
        changed = [name for name, used in stamp.inputs.items() if getattr(self.stamp(name), "version", None) != used]
        return f"is older than {', '.join(changed)}" if changed else None
