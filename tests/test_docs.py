"""The manual is true: its references are current, and its settings work. Its examples run in cli/test_demo.py."""

import re
import runpy
import tomllib
from pathlib import Path

import dagster as dg
import nbclient
import nbformat
import pandas as pd
import pytest

from clv_assets import summarize
from clv_assets.core.fits import Fit
from clv_assets.core.project import Project, load_project, validated
from clv_assets.models import BetaGeoNBD
from tests.manual import PAGES, ROOT, examples


def test_the_references_are_current():
    for path, page in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == page, "Run python docs/generate.py"


@pytest.mark.parametrize("page", PAGES.values(), ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_are_valid(page):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []
    for example in examples(page.name, "toml"):
        settings = tomllib.loads(example)
        source = settings.setdefault("transactions", {})
        for section in (source, *(settings[it] for it in ("customers", "subscriptions") if it in settings)):
            if not {"path", "files", "database"} & set(section):
                section["path"] = "any.csv"
        assert validated(settings, page).transactions


@pytest.mark.parametrize("path", sorted((ROOT / "data").glob("*.toml")), ids=lambda path: path.name)
def test_the_example_projects_find_their_files(path):
    assert all(Path(file).exists() for file in load_project(path).input_paths)


def test_the_readmes_example_runs_in_a_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cells = [*examples("README.md", "python"), "import sys; sorted({'dagster', 'mlflow'} & set(sys.modules))"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(notebook, cwd=str(ROOT), timeout=300)
    *shown, loaded = (output for cell in notebook.cells for output in cell.outputs)
    assert {output.name for output in shown} == {"stdout"}
    assert "customer_id" in shown[0].text
    assert loaded.data["text/plain"] == "[]"


def test_the_architectures_example_asset_fits_a_model():
    names = {"dg": dg, "pd": pd, "Project": Project, "Fit": Fit, "BetaGeoNBD": BetaGeoNBD}
    exec(examples("architecture.md", "python")[0], names)
    fit = names["bg_nbd"](rfm=summarize(ROOT / "data" / "simulated_orders.csv"), project=Project.model_construct())
    assert fit.model.converged_
