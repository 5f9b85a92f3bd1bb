"""Write the two reference pages from the definitions in the code: `python docs/generate.py`."""

import json
from pathlib import Path
from typing import get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from clv_assets.core.project import Project
from clv_assets.core.settings.inputs import Source
from clv_assets.core.shared_tables import SHARED_TABLES
from clv_assets.definitions import DOMAINS

DOCS = Path(__file__).parent
MARK = "<!-- The rest is written by docs/generate.py. -->"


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


def pages() -> dict[Path, str]:
    """Each page's own introduction, followed by its reference."""
    references = {DOCS / "tables.md": table_reference(), DOCS / "project-file.md": settings_reference()}
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + "\n".join([MARK, *lines, ""])
        for path, lines in references.items()
    }


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8")
