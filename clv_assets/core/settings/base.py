"""What all sections of the project file share."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator

from clv_assets.core.errors import closest


def _from_project_folder(path: str, info: ValidationInfo) -> str:
    folder = (info.context or {}).get("folder", Path.cwd())
    return str(folder / Path(path).expanduser())


# A file or a glob, written relative to the project file.
InputPath = Annotated[str, AfterValidator(_from_project_folder)]


class Settings(BaseModel):
    """A section that refuses keys it does not know, since a mistyped setting would be ignored quietly."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f'unknown key "{key}". The nearest is "{closest(key, cls.model_fields)[0]}"')
        return values
