"""JSON for the models of this domain, which are dataclasses of plain values."""

from pathlib import Path
from typing import Self

from pydantic import TypeAdapter


class SavedAsJson:
    def save(self, path: Path) -> None:
        path.write_bytes(TypeAdapter(type(self)).dump_json(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return TypeAdapter(cls).validate_json(path.read_bytes())
