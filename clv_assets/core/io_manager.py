"""Between assets and the store: writes what they return, tracks their fits, and describes both in the UI."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dagster as dg
import pandas as pd

from clv_assets.core.fits import Fit, save_model
from clv_assets.core.privacy import markdown_text, mask_emails
from clv_assets.core.sql import Query, RowQuery, Table, quoted, scratch_path
from clv_assets.core.store import Outputs, Store
from clv_assets.core.tracking import Tracker, fit_tables

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 12


class StoreIOManager(dg.IOManager):
    """An asset returns a dict of tables and fits by name, or one of them, which is then named after the asset."""

    def __init__(self, store: Store, tracker: Tracker) -> None:
        self._store = store
        self._tracker = tracker

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        asset = context.asset_key.path[-1]
        parts = dict(obj) if isinstance(obj, Mapping) else {asset: obj}
        (draft := scratch_path()).mkdir()
        metadata: dict[str, Any] = {}
        tracked = {}
        for name in [name for name, part in parts.items() if isinstance(part, Fit)]:
            fit = parts.pop(name)
            save_model(fit.model, saved := draft / f"{name}.model")
            tracked[name] = fit, (run_id := self._tracker.log(name, fit, saved))
            metadata[f"{name}: MLflow run"] = dg.MetadataValue.url(self._tracker.link(run_id))
            metrics = {"log_likelihood": fit.log_likelihood, **fit.metrics}
            metadata |= {f"{name}: {key}": float(value) for key, value in metrics.items() if pd.notna(value)}
        for name, rows in (parts | (fit_tables(tracked) if tracked else {})).items():
            self._write(rows, path := draft / f"{name}.parquet")
            metadata["dagster/row_count" if name == asset else f"{name}: rows"] = len(Table(path))
            metadata[f"{name}: preview"] = dg.MetadataValue.md(preview(Table(path)))
        self._store.put(asset, draft, [dep.asset_key.path[-1] for dep in context.asset_spec.deps])
        context.add_output_metadata(metadata or {"empty": "The data holds nothing for this asset to work on."})

    def load_input(self, context: dg.InputContext) -> Outputs | Table | pd.DataFrame:
        """By the argument's annotation: the table named after the asset, or else all of its outputs."""
        asset = context.asset_key.path[-1]
        outputs, wanted = self._store[asset], context.dagster_type.typing_type
        if wanted is pd.DataFrame:
            return outputs.df(asset)
        return outputs.table(asset) if wanted is Table else outputs

    def _write(self, rows: pd.DataFrame | Query | Table, path: Path) -> None:
        if isinstance(rows, pd.DataFrame):
            rows = Query("SELECT * FROM frame", frame=rows.reset_index() if any(rows.index.names) else rows)
        table = rows.table() if isinstance(rows, Query) else rows
        if table.path.parent == path.parent.parent:  # In scratch, so nobody else needs it.
            table.path.rename(path)
        else:
            table.copy_to(path)


def preview(table: Table) -> str:
    """The first rows as Markdown, with users' text kept as text."""
    names = table.columns[:PREVIEW_COLUMNS]
    cells = ", ".join(f"{quoted(name)}::VARCHAR AS cell_{at}" for at, name in enumerate(names))
    head = RowQuery(f"SELECT {cells} FROM given LIMIT {PREVIEW_ROWS}", given=table).df()
    rows = [names, *head.fillna("").to_numpy().tolist()]
    lines = [" | ".join(markdown_text(mask_emails(cell)[:40]) for cell in row) for row in rows]
    lines.insert(1, " | ".join(["---"] * len(names)))
    return "\n".join(f"| {line} |" for line in lines)
