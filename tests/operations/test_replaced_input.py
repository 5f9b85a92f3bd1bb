"""An export that changes between two of the reader's passes publishes nothing, and the next run needs no repair."""

from clv_assets.core.inputs.typed import Input
from tests.commands import published_run, query


def by_a_longer_one(path):
    header, *rows = path.read_text().splitlines(keepends=True)
    (newer := path.with_suffix(".new")).write_text("".join([header, *rows * 2]))
    newer.replace(path)


def by_a_half_written_one(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def by_nothing(path):
    path.unlink()


def test_an_input_replaced_while_it_is_read(run, orders, out, tmp_path, monkeypatch):
    orders.loc[0, "date"] = None  # A row to set aside takes a second pass over the file.
    run(orders)
    before, purchases = published_run(out), query(out, "FROM purchases")
    first_pass = Input.readable
    for replace in (by_a_longer_one, by_a_half_written_one, by_nothing):

        def overtaken(*arguments, replace=replace):
            lines = first_pass(*arguments)
            replace(tmp_path / "orders.csv")
            return lines

        with monkeypatch.context() as patch:
            patch.setattr(Input, "readable", overtaken)
            assert "orders.csv: it changed while it was read" in run(orders, exit_code=2)
        assert published_run(out) == before
        assert query(out, "FROM purchases").equals(purchases)
    run(orders)
    assert published_run(out) != before
