"""Runs that lean on PostgreSQL."""

import pytest
import sqlalchemy

from tests.commands import clv, published_run
from tests.postgres_server import postgres  # noqa: F401

pytestmark = pytest.mark.slow


def test_a_database_password_is_written_nowhere(postgres, small_graph, orders, tmp_path, out, monkeypatch):  # noqa: F811
    url = sqlalchemy.make_url(postgres.url).set(drivername="postgresql+psycopg", password=postgres.password)
    orders.to_sql("whole_run", sqlalchemy.create_engine(url), index=False)
    source = f'database = "{postgres.url}"\npassword_env = "SHOP_PASSWORD"\nquery = "SELECT * FROM whole_run"'
    (project := tmp_path / "shop.toml").write_text(f"[transactions]\n{source}")

    monkeypatch.setenv("SHOP_PASSWORD", postgres.password)
    printed = clv("run", project, "--out", out)
    assert published_run(out)
    monkeypatch.setenv("SHOP_PASSWORD", f"{postgres.password} but wrong")
    printed += clv("run", project, "--out", out, exit_code=2)

    secret = postgres.password.split()[0]
    assert "authentication" in printed
    assert secret not in printed
    assert [file for file in out.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()] == []
