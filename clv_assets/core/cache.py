"""Results that a later run may reuse, such as each backtest date's."""

import shutil
from collections.abc import Callable
from pathlib import Path

from clv_assets.core.fingerprints import code_fingerprint, digest
from clv_assets.core.sql import scratch_path


class Cache:
    """One folder an entry. An entry appears whole or not at all."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._used: set[Path] = set()

    def entry(self, key: tuple[object, ...], fill: Callable[[Path], None]) -> Path:
        """The folder for `key`, which `fill` writes unless a run of the same code already has.

        The key must hold everything that the result depends on: the date, the rows' fingerprint, the settings.
        """
        if not (entry := self._path(key)).exists():
            (draft := scratch_path()).mkdir()
            fill(draft)
            self._folder.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, entry)
        self._used.add(entry)
        return entry

    def __contains__(self, key: tuple[object, ...]) -> bool:
        return self._path(key).exists()

    def _path(self, key: tuple[object, ...]) -> Path:
        return self._folder / digest(code_fingerprint(), *key)

    def drop_unused(self) -> None:
        """Delete the entries that this object was not asked for, so that the cache does not grow."""
        for entry in set(self._folder.glob("*")) - self._used:
            discard(entry)


def discard(folder: Path) -> None:
    """Move before deleting, so that a killed run leaves no half of a folder under its old name."""
    if folder.exists():
        shutil.rmtree(shutil.move(folder, scratch_path()))
