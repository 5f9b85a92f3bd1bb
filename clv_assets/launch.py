"""Which project a folder's runs are of, so that the UI and the schedule run what the command line ran."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from clv_assets.core.project import Project, load_project
from clv_assets.demos import DEFAULT_DEMO, write_demo

_FILE = "launch.json"


@dataclass(frozen=True)
class Launch:
    """A data or project file, or else a demo, with the options of the command line."""

    source: str | None = None
    demo: str = DEFAULT_DEMO
    as_of: str | None = None
    date_format: str | None = None

    @classmethod
    def last_in(cls, out: Path) -> Self:
        """The launch that last published here, or else the demo."""
        return cls(**json.loads((out / _FILE).read_text())) if (out / _FILE).exists() else cls()

    def project(self, out: Path) -> Project:
        path = self.source or write_demo(self.demo, out)
        return load_project(path, as_of=self.as_of, date_format=self.date_format)

    def remember(self, out: Path) -> None:
        (out / _FILE).write_text(json.dumps(asdict(self)))
