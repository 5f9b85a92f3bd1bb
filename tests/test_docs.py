"""The manual is true: its references are current, and its queries and settings work."""

import re
import runpy
import tomllib
from pathlib import Path

import pytest

from clv_assets.core.project import load_project, validated

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_references_are_current():
    for path, page in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == page, "Run python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_are_valid(page):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []
    for example in re.findall(r"```toml\n(.*?)```", text, re.S):
        settings = tomllib.loads(example)
        source = settings.setdefault("transactions", {})
        for section in (source, *(settings[it] for it in ("customers", "subscriptions") if it in settings)):
            if not {"path", "files", "database"} & set(section):
                section["path"] = "any.csv"
        assert validated(settings, page).transactions


@pytest.mark.parametrize("path", sorted((ROOT / "data").glob("*.toml")), ids=lambda path: path.name)
def test_the_example_projects_find_their_files(path):
    assert all(Path(file).exists() for file in load_project(path).input_paths)


def test_the_readmes_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(re.findall(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.S)[0], {})
    assert "customer_id" in capsys.readouterr().out
