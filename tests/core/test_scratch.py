from clv_assets.core.sql import Query, workspace


def test_a_query_leaves_only_its_own_result_in_scratch(tmp_path):
    with workspace(tmp_path):
        stored = Query("FROM range(10) AS numbers(n)").table()
        doubled = Query("SELECT 2 * n AS n FROM given", given=Query("FROM given WHERE n > 4", given=stored))
        total = Query("SELECT sum(n) AS n FROM given", given=doubled)
        assert total.row() == {"n": 70}
        result = total.table()
        assert result.df().n.tolist() == [70]
    assert set(tmp_path.glob("*.parquet")) == {stored.path, result.path}
