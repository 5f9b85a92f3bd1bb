"""Write the reference pages from the definitions in the code: `python docs/generate.py`."""

import json
from collections import defaultdict
from pathlib import Path
from typing import get_args

import dagster as dg
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from clv_assets.core.project import Project
from clv_assets.core.settings.inputs import Source
from clv_assets.core.shared_tables import SHARED_TABLES
from clv_assets.definitions import DOMAINS, build_definitions

DOCS = Path(__file__).parent
MARK = "<!-- The rest is written by docs/generate.py. -->"

FILE = {"path": "any.csv"}
OPTIONAL_SECTIONS = {
    "[subscriptions]": {"subscriptions": FILE},
    "[customers]": {"customers": FILE},
    "[events]": {"events": FILE},
    "[prospects]": {"prospects": FILE},
    "[brand]": {"brand": {"target": "any", "categories": "any"}},
    "[acquisition.spend]": {"acquisition": {"spend": FILE}},
    "[valuation]": {"valuation": {}},
    "[[deals]]": {"deals": [{"name": "any", "cost": 1, "audience": 1, "reach": 1, "conversion": 1}]},
    "period": {"transactions": FILE | {"period": "year"}},
}


def table_reference() -> list[str]:
    lines = []
    for table in [*SHARED_TABLES, *(table for domain in DOMAINS for table in domain.tables)]:
        lines += ["", f"## {table.name}", "", table.comment, "", "| Column | Type | Meaning |", "| --- | --- | --- |"]
        for name, column in table.columns.items():
            lines.append(f"| {f'**{name}**' if name in table.key else name} | {column.type} | {column.comment} |")
    return lines


def settings_reference() -> list[str]:
    lines = _settings("Top level", Project) + _settings("Every input section", Source)
    for name, field in Project.model_fields.items():
        if section := _section(field):
            brackets = "[[{}]]" if field.default == [] else "[{}]"
            lines += _settings(f"`{brackets.format(name)}`", section)
    return lines


def _section(field: FieldInfo) -> type[BaseModel] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)


def _settings(title: str, section: type[BaseModel]) -> list[str]:
    inherited = Source.model_fields if issubclass(section, Source) and section is not Source else {}
    summary = (section.__doc__ or "").splitlines()[0]
    lines = ["", f"## {title}", "", summary, "", "| Setting | Default | Meaning |", "| --- | --- | --- |"]
    for name, field in section.model_fields.items():
        if name not in inherited and not (section is Project and _section(field)):
            unset = field.default in (None, [], {})
            default = "required" if field.is_required() else "" if unset else f"`{json.dumps(field.default)}`"
            lines.append(f"| `{name}` | {default} | {field.description or ''} |")
    return lines


def graph_reference() -> list[str]:
    usual = _assets({})
    added = {setting: _assets(values) for setting, values in OPTIONAL_SECTIONS.items()}
    everything = _assets({name: it for values in OPTIONAL_SECTIONS.values() for name, it in values.items()})
    members, parents = defaultdict(list), defaultdict(set)
    for name, spec in everything.items():
        members[spec.group_name].append(name)
        parents[spec.group_name] |= {everything[dep.asset_key.path[-1]].group_name for dep in spec.deps}
        parents[spec.group_name].discard(spec.group_name)
    lines = ["", "```mermaid", "flowchart TD"]
    lines += [f'  {group}["<b>{group}</b><br>{"<br>".join(names)}"]' for group, names in members.items()]
    lines += [f"  {' & '.join(near)} --> {group}" for group in members if (near := _nearest(group, parents))]
    lines += ["```", "", "A file of orders has them all, except those that need a setting:", ""]
    lines += ["| Setting | Adds |", "| --- | --- |"]
    for setting, assets in added.items():
        lines.append(f"| `{setting}` | {', '.join(f'`{name}`' for name in assets if name not in usual)} |")
    return lines


def _assets(settings: dict) -> dict[str, dg.AssetSpec]:
    """Upstream ones first."""
    graph = build_definitions(Project.model_validate({"transactions": FILE} | settings), "out").resolve_asset_graph()
    return {key.path[-1]: graph.get(key).to_asset_spec() for key in graph.toposorted_asset_keys}


def _nearest(group: str, parents: dict[str, set[str]]) -> list[str]:
    """The groups that it reads, less those that it also reaches through another."""

    def ancestors(name: str) -> set[str]:
        return parents[name].union(*map(ancestors, parents[name]))

    return sorted(parents[group].difference(*map(ancestors, parents[group])))


def pages() -> dict[Path, str]:
    """Each page's own introduction, followed by its reference."""
    references = {
        DOCS / "tables.md": table_reference(),
        DOCS / "project-file.md": settings_reference(),
        DOCS / "asset-graph.md": graph_reference(),
    }
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + "\n".join([MARK, *lines, ""])
        for path, lines in references.items()
    }


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8")
