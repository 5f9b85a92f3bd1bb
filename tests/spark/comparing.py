import pandas as pd


def assert_same_rows(ours, theirs, name, rtol=1e-9):
    """In any order of rows and columns. Exact columns come first in the sort, since the others may differ a little."""
    order = sorted(ours.columns, key=lambda column: ours[column].dtype.kind == "f")
    assert set(theirs.columns) == set(order), name
    ours, theirs = (it[order].sort_values(order, ignore_index=True) for it in (ours, theirs))
    pd.testing.assert_frame_equal(theirs, ours, check_dtype=False, rtol=rtol, atol=1e-9, obj=name)
