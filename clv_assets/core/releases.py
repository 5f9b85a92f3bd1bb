"""The folder of releases, and the one link that makes one of them current."""

import filecmp
import glob
import json
import os
import shutil
from pathlib import Path

from clv_assets.core.cache import discard
from clv_assets.core.errors import InputError
from clv_assets.core.locations import DATABASE, REPORT
from clv_assets.core.results import open_database
from clv_assets.core.sql import Table, scratch_path

KEPT_RELEASES = 3
MANIFEST = "release.json"


class Releases:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._folder = out / "releases"

    @property
    def current(self) -> Path | None:
        link = self._out / "current"
        if link.is_symlink() or link.is_dir():
            return link.resolve() if link.exists() else None
        return self._folder / link.read_text() if link.exists() else None

    def history(self, table: str) -> Table | None:
        """A carried-over table of the current release. It is also kept as Parquet, which no analyst can lock."""
        path = self.current / "history" / f"{table}.parquet" if self.current else None
        return Table(path) if path and path.exists() else None

    def keep_current(self) -> None:
        """Spare the current release from ever being pruned."""
        if self.current:
            (self.current / "KEPT.txt").write_text("Another business's results replaced these. Delete them at will.\n")

    def draft(self, name: str) -> Path:
        """An empty folder, in which to make the release of that name."""
        (folder := scratch_path().with_name(name)).mkdir()
        return folder

    def pattern(self, draft: Path) -> str:
        """A glob that finds the draft both now and once it is published, for the paths that it holds of itself."""
        return f"{glob.escape(str(self._out))}/*/{draft.name}"

    def publish(self, draft: Path) -> None:
        """Make a finished folder the current release, in one step."""
        for file in filter(Path.is_file, draft.rglob("*")):
            with file.open("r+b") as opened:
                os.fsync(opened.fileno())
        (draft / MANIFEST).write_text(json.dumps(_contents(draft)))
        self._folder.mkdir(exist_ok=True)
        release = draft.rename(self._folder / draft.name)
        self._return_stray_log()
        self._keep_users_edits()
        try:
            scratch_path().symlink_to(MANIFEST)
        except OSError:
            self._copy(release)
        else:
            for public in (DATABASE, REPORT):
                _link(self._out / public, Path("current", public))
            _link(self._out / "current", release.relative_to(self._out))
        self._prune(release)

    def _copy(self, release: Path) -> None:
        """Where links cannot be made, `current` is a file that names the release."""
        (marker := scratch_path()).write_text(release.name)
        copies = {public: Path(shutil.copyfile(release / public, scratch_path())) for public in (DATABASE, REPORT)}
        for public, copy in (copies | {"current": marker}).items():
            copy.replace(self._out / public)

    def _keep_users_edits(self) -> None:
        """Copying the folder, or saving over a public name, leaves real files where the links were."""
        if not (current := self.current):
            return
        for public in (self._out / DATABASE, self._out / REPORT):
            original = current / public.name
            if public.is_file() and not (original.exists() and filecmp.cmp(public, original)):
                shutil.copyfile(public, current / f"edited-{public.name}")
        if not (self._out / "current").is_symlink() and (self._out / "current").is_dir():
            (self._out / "current").rename(self._folder / f"copied-{scratch_path().name}")

    def _return_stray_log(self) -> None:
        """Some clients write their log beside the link. Left there, it would be replayed into the new database."""
        stray = self._out / f"{DATABASE}.wal"
        if stray.exists() and self.current:
            stray.replace(self.current / stray.name)

    def _prune(self, current: Path) -> None:
        others = sorted(release for release in self._folder.iterdir() if release != current)
        for release in others[: -(KEPT_RELEASES - 1)]:
            if _untouched(release):
                discard(release)


def _link(path: Path, target: Path) -> None:
    (draft := scratch_path()).symlink_to(target, target_is_directory=not target.suffix)
    draft.replace(path)


def _contents(release: Path) -> dict[str, list[int]]:
    files = {path: path.stat() for path in release.rglob("*") if path.is_file() and path.name != MANIFEST}
    return {str(path.relative_to(release)): [stat.st_size, stat.st_mtime_ns] for path, stat in files.items()}


def _untouched(release: Path) -> bool:
    """Whether it is as we wrote it, and nobody has it open for writing."""
    manifest = release / MANIFEST
    if not manifest.is_file() or json.loads(manifest.read_text()) != _contents(release):
        return False
    try:
        with open_database(release):
            return True
    except InputError:
        return False
