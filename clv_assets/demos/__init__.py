"""Demo projects. Each is a module whose `write(folder)` puts its data and, last, a `project.toml` there."""

import importlib
from pathlib import Path

from clv_assets.core.errors import InputError

DEFAULT_DEMO = "cdnow"
DEMOS = (DEFAULT_DEMO, "brand", "shop")


def write_demo(name: str, out: Path) -> Path:
    """The demo's project file, under the output folder. It is written once, so that users can edit it."""
    if name not in DEMOS:
        raise InputError(f'There is no demo named "{name}". Choose from {", ".join(DEMOS)}.')
    folder = out / "demos" / name
    if not (project := folder / "project.toml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        importlib.import_module(f"{__name__}.{name}").write(folder)
    return project
