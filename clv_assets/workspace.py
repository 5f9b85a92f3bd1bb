"""What `dagster dev` and `clv ui` load. CLV_PROJECT names the input or project file, and CLV_OUT the folder."""

import os
from pathlib import Path

from clv_assets.definitions import build_definitions
from clv_assets.launch import Launch

_out = Path(os.environ.get("CLV_OUT") or "out").resolve()
_source = Path(os.environ["CLV_PROJECT"]).absolute() if os.environ.get("CLV_PROJECT") else None

defs = build_definitions(Launch.chosen(_source, _out).project(_out), _out)
