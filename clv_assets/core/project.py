"""The project file."""

import re
import tomllib
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, model_validator

from clv_assets.core.errors import InputError
from clv_assets.core.settings.base import Settings
from clv_assets.core.settings.brand import Brand
from clv_assets.core.settings.forecast import Forecast
from clv_assets.core.settings.inputs import Customers, Events, Source, Transactions
from clv_assets.core.settings.operations import Alerts, Checks, Schedule, TimeZone
from clv_assets.core.settings.prospects import Prospects
from clv_assets.core.settings.subscriptions import Subscriptions
from clv_assets.core.settings.valuation import Acquisition, Deal, RetentionOffer, Valuation
from clv_assets.core.settings.value import Value


class Project(Settings):
    """Everything that a run needs to know. Each input section switches on its part of the graph."""

    name: str | None = Field(None, description="The report's title.")
    about: str | None = Field(None, description="A line under the title, such as where the data comes from.")
    as_of: date | None = Field(None, description="The first day of the future. Default: after the last purchase.")
    timezone: TimeZone | None = Field(None, description="Times with an offset are converted to this zone.")
    currency: str | None = Field(None, description="A code such as EUR, or a sign, to show money in.")
    memory_limit: str = Field(
        "4GB", pattern=r"^\d+(\.\d+)? ?[MGT]i?B$", description="Beyond this, DuckDB spills to the output folder."
    )
    engine: Literal["duckdb", "spark"] = Field("duckdb", description="What runs the row-level steps.")
    spark_url: str | None = Field(
        None, description="A Spark master or a Spark Connect URL. `${NAME}` in it is an environment variable."
    )

    transactions: Transactions | None = None
    customers: Customers | None = None
    events: Events | None = None
    subscriptions: Subscriptions | None = None
    prospects: Prospects | None = None

    value: Value = Value()
    forecast: Forecast = Forecast()
    brand: Brand | None = None
    acquisition: Acquisition = Acquisition()
    valuation: Valuation | None = None
    deals: list[Deal] = Field([])
    retention_offer: RetentionOffer | None = None
    schedule: Schedule = Schedule()
    checks: Checks = Checks()
    alerts: Alerts = Alerts()

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if not (self.transactions or self.subscriptions or self.prospects):
            raise ValueError("there is nothing to read. Add [transactions], [subscriptions] or [prospects]")
        if self.brand and not self.transactions:
            raise ValueError("[brand] needs [transactions]")
        if self.engine == "spark" and not self.spark_url:
            raise ValueError('engine = "spark" needs spark_url, such as "spark://host:7077" or "sc://host"')
        if re.search(r"token=(?!\$\{)", self.spark_url or ""):
            raise ValueError("take the token out of spark_url, and write ${NAME} there to read it from that variable")
        if self.transactions and self.transactions.table and self.engine != "spark":
            raise ValueError('`table` is read from Spark\'s catalog. Set engine = "spark", or use `database`')
        if self.as_of and self.as_of > self.today():
            raise ValueError(f"as_of {self.as_of} is in the future, so its history is not complete")
        return self

    @property
    def covariates(self) -> list[str]:
        """The attributes that forecasts may use."""
        return self.customers.covariates if self.customers else []

    @property
    def input_paths(self) -> list[str]:
        """Every file or glob that the project reads."""
        sources = [it for it in (*dict(self).values(), self.acquisition.spend) if isinstance(it, Source)]
        return [path for source in sources for path in (source.path, *source.files.values()) if path]

    def reads_only_from(self, folder: Path) -> bool:
        paths = self.input_paths
        return bool(paths) and all(Path(path).resolve().is_relative_to(folder) for path in paths)

    def today(self) -> date:
        """The unfinished day, in the project's zone and never the machine's."""
        return datetime.now(ZoneInfo(self.timezone) if self.timezone else UTC).date()


def load_project(
    path: str | Path, *, as_of: str | date | None = None, date_format: str | None = None, holds: str = "transactions"
) -> Project:
    """Read a project file, or make one for a data file that `holds` one input. Options override the file."""
    path = Path(path).absolute()
    is_project_file = path.suffix.lower() == ".toml"
    values: dict[str, Any] = _read_toml(path) if is_project_file else {holds: {"path": str(path)}}
    values.setdefault("name", path.stem)
    if as_of:
        values["as_of"] = as_of
    if date_format:
        for section in ("transactions", "subscriptions"):
            if isinstance(values.get(section), dict):
                values[section]["date_format"] = date_format
    return validated(values, path)


def validated(values: dict[str, Any], path: Path) -> Project:
    """The project with these settings. `path` names them in messages, and relative paths start beside it."""
    try:
        return Project.model_validate(values, context={"folder": path.parent})
    except ValidationError as error:
        raise InputError("\n".join(_describe(path, fault) for fault in error.errors())) from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path.name} is not valid TOML in UTF-8: {error}.") from None


def _describe(path: Path, fault: Any) -> str:
    setting = ".".join(str(part) for part in fault["loc"])
    return ": ".join(filter(None, [path.name, setting, fault["msg"].removeprefix("Value error, ")])) + "."
