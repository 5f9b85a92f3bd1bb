"""A first project file for a data file."""

import json
import os
from pathlib import Path

from clv_assets.core.errors import InputError
from clv_assets.core.folder import scratch_in
from clv_assets.core.inputs import Reading, column_names, read_input, read_transactions, recognised_columns
from clv_assets.core.project import Project
from clv_assets.core.settings.value import Value
from clv_assets.launch import Launch
from clv_assets.subscriptions.fields import fields_for

OFFERED = {
    "transactions": ("customer_id", "date", "amount", "quantity", "price", "order_id"),
    "subscriptions": ("customer_id", "start_date", "end_date", "tenure_months", "churned", "monthly_revenue"),
}
VALUE_EXAMPLES = {"horizon_months": 36, "margin": 0.3, "annual_discount_rate": 0.1}


def write_project_file(file: Path, target: Path, date_format: str | None) -> tuple[list[str], InputError | None]:
    """Returns how the file was understood, or its fault. The remedy is usually a setting, so it writes either way."""
    with scratch_in(target.parent) as scratch, Launch.of(file, scratch, date_format=date_format) as launch:
        project = launch.project(scratch)
        try:
            reading = _read(project)
            columns, understood, fault = reading.columns, reading.understood, None
        except InputError as error:
            columns = recognised_columns(project.transactions) if project.transactions else {}
            understood, fault = [], error
    path = os.path.relpath(file.absolute(), target.absolute().parent)
    settings = {"path": path, **columns, **({"date_format": date_format} if date_format else {})}
    target.write_text(_text(project, launch.holds, settings), encoding="utf-8")
    return understood, fault


def _read(project: Project) -> Reading:
    if source := project.subscriptions:
        fields = fields_for(source, column_names(source))
        return read_input("subscriptions", source, fields, today=project.today(), timezone=None)
    assert project.transactions
    return read_transactions(project.transactions, today=project.today(), timezone=None)


def _text(project: Project, section: str, settings: dict[str, str]) -> str:
    fields = type(getattr(project, section)).model_fields
    lines = ["# Paths are relative to this file. To use a setting, take away the # before it.", "", f"[{section}]"]
    for name in dict.fromkeys([*settings, *OFFERED[section], "date_format", "decimal_mark"]):
        if name in fields:
            value = json.dumps(settings.get(name, ""), ensure_ascii=False)
            lines.append(f"{'' if name in settings else '# '}{name} = {value}  # {fields[name].description}")
    lines += ["", "[value]"]
    lines += [f"# {name} = {it}  # {Value.model_fields[name].description}" for name, it in VALUE_EXAMPLES.items()]
    return "\n".join(lines) + "\n"
