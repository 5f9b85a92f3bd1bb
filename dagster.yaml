# For `dagster dev` in this folder. With DAGSTER_HOME set, Dagster reads the dagster.yaml there instead.
telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  python_log_level: WARNING
