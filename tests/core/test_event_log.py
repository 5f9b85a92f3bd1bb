import dagster as dg

from clv_assets.core.event_log import kept_open

RUN = "5b1f3c1e-0000-4000-8000-000000000001"


@dg.asset(check_specs=[dg.AssetCheckSpec("sound", asset="orders")])
def orders():
    return dg.MaterializeResult(check_results=[dg.AssetCheckResult(passed=True)])


def test_another_reader_sees_every_event_while_the_log_is_kept_open(tmp_path):
    job = dg.Definitions([orders], jobs=[dg.define_asset_job("all")]).resolve_job_def("all")
    (tmp_path / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
    with dg.DagsterInstance.from_config(str(tmp_path)) as instance, kept_open(instance, RUN):
        result = job.execute_in_process(instance=instance, run_id=RUN)
        assert (tmp_path / "history" / "runs" / f"{RUN}.db-wal").exists()  # SQLite deletes it on the last close.
        with dg.DagsterInstance.from_config(str(tmp_path)) as reader:
            stored = [it.dagster_event_type for it in reader.all_logs(RUN) if it.is_dagster_event]
            assert stored[-len(result.all_events) :] == [it.event_type for it in result.all_events]
            assert reader.get_latest_materialization_event(orders.key).run_id == RUN
    assert not list(tmp_path.rglob("*.db-wal"))
