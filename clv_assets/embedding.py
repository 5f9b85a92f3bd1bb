"""Our assets inside another Dagster project."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import dagster as dg

from clv_assets.core.errors import InputError, closest
from clv_assets.core.project import Project
from clv_assets.definitions import JOB, build_definitions, run_config
from clv_assets.operations.assets import Consent

Upstream = dg.AssetsDefinition | dg.AssetSpec | dg.AssetKey | str
Result = dg.MaterializeResult | dg.AssetCheckResult


def embedded_assets(
    project: Project | str | Path,
    out: str | Path,
    *,
    after: Mapping[str, Upstream | list[Upstream]] | None = None,
    prefix: str = "clv",
) -> dg.AssetsDefinition:
    """The project's assets and checks under `prefix`, to list among your own. Reads no data.

    `after` puts ours downstream of yours, as in `{"transactions": orders}`. It orders the work, and the project
    file says where the rows are. All run as one step, so they need none of your resources, whatever your executor.
    """
    definitions = build_definitions(project, out)
    graph = definitions.resolve_asset_graph()

    def theirs(key: dg.AssetKey) -> dg.AssetKey:
        return key.with_prefix(prefix)

    def ours(key: dg.AssetKey) -> dg.AssetKey:
        return dg.AssetKey(key.path[-1])

    upstream = {name: it if isinstance(it, list) else [it] for name, it in (after or {}).items()}
    names = [key.path[-1] for key in graph.get_all_asset_keys()]
    for name in upstream:
        if name not in names:
            raise InputError(f'after: this project has no asset "{name}". The nearest is "{closest(name, names)[0]}".')
    specs = [
        spec.replace_attributes(
            key=theirs(spec.key),
            deps=[*(theirs(dep.asset_key) for dep in spec.deps), *upstream.get(spec.key.path[-1], [])],
            group_name=f"{prefix}_{spec.group_name}",
            skippable=True,
        )
        for spec in definitions.resolve_all_asset_specs()
    ]
    checks = [
        dg.AssetCheckSpec(it.name, asset=theirs(it.asset_key), description=it.description, blocking=it.blocking)
        for it in map(graph.get_check_spec, sorted(graph.asset_check_keys))
    ]

    @dg.multi_asset(name=prefix, specs=specs, check_specs=checks, can_subset=True)
    def assets(context: dg.AssetExecutionContext, config: Consent) -> Iterator[Result]:
        results: list[Result] = []

        def listen(entry: dg.EventLogEntry) -> None:
            if not (event := entry.dagster_event):
                return
            if event.is_step_materialization:
                made = event.step_materialization_data.materialization
                results.append(dg.MaterializeResult(asset_key=theirs(made.asset_key), metadata=made.metadata))
                context.log.info(f"Materialised {made.asset_key.path[-1]}.")
            elif event.event_type is dg.DagsterEventType.ASSET_CHECK_EVALUATION:
                verdict = event.asset_check_evaluation_data
                results.append(
                    dg.AssetCheckResult(
                        asset_key=theirs(verdict.asset_key),
                        check_name=verdict.check_name,
                        passed=verdict.passed,
                        severity=verdict.severity,
                        metadata=verdict.metadata,
                    )
                )

        wanted = {it.replace_asset_key(ours(it.asset_key)) for it in context.selected_asset_check_keys}
        job = definitions.resolve_job_def(JOB).get_subset(
            asset_selection=set(map(ours, context.selected_asset_keys)), asset_check_selection=wanted
        )
        replace = config.replace and theirs(dg.AssetKey("continuity")) in context.selected_asset_keys
        with dg.DagsterInstance.ephemeral() as instance:
            instance.add_event_listener(context.run.run_id, listen)
            try:
                job.execute_in_process(run_config(replace=replace), instance, run_id=context.run.run_id)
            except Exception:
                yield from results  # What was made before the fault still stands.
                raise
        yield from results

    return assets
