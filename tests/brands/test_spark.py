import shutil
from datetime import date

import pandas as pd
import pytest

from clv_assets.brands import steps
from clv_assets.brands.baskets import basket_lift
from clv_assets.brands.panel import segment_panel
from clv_assets.brands.visits import Visits
from clv_assets.core.sql import workspace


@pytest.mark.slow
def test_spark_gives_the_same_tables(need, typed, baskets, coffee, tmp_path):
    need(shutil.which("java"), "Java")
    from clv_assets.core.spark import Spark

    lines, brand = typed(baskets), coffee.model_copy(update={"window_months": 2})

    def tables():
        visits = Visits.from_lines(lines, date(2024, 5, 20), brand)
        panel = segment_panel(visits, brand)
        outputs = steps.transitions(panel, brand) | steps.churn(visits, brand) | steps.loyalty(panel, brand)
        names = ["brand_flows", "brand_next_segments", "brand_churn_thresholds", "standing", "risks", "loyalty"]
        found = [panel.rows, panel.segments(), basket_lift(lines, panel, brand), *(outputs[name] for name in names)]
        frames = [it if isinstance(it, pd.DataFrame) else it.df() for it in found]
        return [frame.sort_values(list(frame.columns), ignore_index=True) for frame in frames]

    spark = Spark("local[1]", tmp_path)
    try:
        spark.session.conf.set("spark.sql.shuffle.partitions", 2)
        with workspace(tmp_path, rows=spark):
            on_spark = tables()
    finally:
        spark.session.stop()
    for theirs, ours in zip(on_spark, tables(), strict=True):
        pd.testing.assert_frame_equal(theirs, ours, check_dtype=False, rtol=1e-9)
