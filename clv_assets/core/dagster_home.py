"""Dagster's own store, inside the output folder."""

from pathlib import Path

SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Otherwise every event of a run is printed too. The UI still has them all.
python_logs:
  python_log_level: WARNING
retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days: 7
"""


def dagster_home(out: Path) -> Path:
    """With DAGSTER_HOME set, Dagster reads only the settings there. Users may edit them."""
    home = out / "dagster"
    home.mkdir(parents=True, exist_ok=True)
    if not (settings := home / "dagster.yaml").exists():
        settings.write_text(SETTINGS)
    return home
