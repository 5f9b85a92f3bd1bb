"""How the project runs unattended."""

from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field

from clv_assets.core.errors import closest
from clv_assets.core.settings.base import Settings


def _known_zone(name: str) -> str:
    if name not in (zones := available_timezones()):
        raise ValueError(f'"{name}" is not a time zone. The nearest is "{closest(name, zones)[0]}"')
    return name


TimeZone = Annotated[str, AfterValidator(_known_zone)]


class Schedule(Settings):
    """The daily run."""

    time: str = Field("06:00", pattern=r"^([01]?\d|2[0-3]):[0-5]\d$", description="Hours and minutes.")
    timezone: TimeZone | None = Field(None, description="Defaults to the project's `timezone`, or else UTC.")
