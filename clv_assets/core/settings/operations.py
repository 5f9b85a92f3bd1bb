"""How the project runs unattended."""

from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, SecretStr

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


class Checks(Settings):
    """What a daily run takes as a sign of trouble."""

    max_shrink: float = Field(
        0.05, ge=0, le=1, description="Stop if an input has lost more than this share of its rows since the last run."
    )
    max_age_days: int = Field(7, ge=1, description="Warn if the latest purchase is older.")


class Alerts(Settings):
    """Who hears of a failed run."""

    webhook: SecretStr | None = Field(None, description="A URL to POST to. `${NAME}` is read from the environment.")
