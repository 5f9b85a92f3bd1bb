"""Which project a folder's runs are of, so that the UI and the schedule run what the command line ran."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from clv_assets.core.errors import InputError
from clv_assets.core.folder import claim, scratch_in
from clv_assets.core.project import Project, load_project
from clv_assets.demos import DEFAULT_DEMO, write_demo
from clv_assets.subscriptions.exports import is_subscription_export

_FILE = "launch.json"


@dataclass(frozen=True)
class Launch:
    """A data or project file, or else a demo, with the options of the command line."""

    source: str | None = None
    demo: str = DEFAULT_DEMO
    as_of: str | None = None
    date_format: str | None = None
    holds: str = "transactions"  # The input that a data file is.

    @classmethod
    def chosen(cls, source: Path | None, out: Path) -> Self:
        """`source`, or else what `out` was last used with, or else the demo."""
        last = cls(**json.loads((out / _FILE).read_text())) if (out / _FILE).exists() else cls()
        if source is None or str(source) == last.source:
            return last
        with cls.of(source, out) as launch:
            return launch

    @classmethod
    @contextmanager
    def of(cls, source: Path, out: Path, *, as_of: str | None = None, date_format: str | None = None) -> Iterator[Self]:
        """A data file's header tells subscriptions from orders. Within the block, a workbook stays unpacked."""
        launch = cls(str(source.absolute()), as_of=as_of, date_format=date_format)
        if source.suffix.lower() == ".toml":
            yield launch
            return
        claim(out)
        with scratch_in(out):
            with suppress(InputError):  # The run will say what is wrong with the file.
                launch = replace(launch, holds="subscriptions") if is_subscription_export(source) else launch
            yield launch

    def project(self, out: Path) -> Project:
        if not self.source:
            claim(out)
        path = self.source or write_demo(self.demo, out)
        return load_project(path, as_of=self.as_of, date_format=self.date_format, holds=self.holds)

    def remember(self, out: Path) -> None:
        # Without as_of: a schedule that kept to one date would publish the same numbers every day.
        (draft := out / f".{_FILE}").write_text(json.dumps(asdict(replace(self, as_of=None))))
        draft.replace(out / _FILE)
