"""What `dagster dev` and `clv ui` load. CLV_PROJECT names the input or project file, and CLV_OUT the folder."""

import os
from pathlib import Path

import dagster as dg

from clv_assets.core.garbage import collect_less_often


def _definitions() -> dg.Definitions:
    from clv_assets.definitions import build_definitions
    from clv_assets.launch import Launch

    out = Path(os.environ.get("CLV_OUT") or "out").resolve()
    source = Path(os.environ["CLV_PROJECT"]).absolute() if os.environ.get("CLV_PROJECT") else None
    return build_definitions(Launch.chosen(source, out).project(out), out)


collect_less_often()
defs = _definitions()
