import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.project import load_project

INPUT = '[transactions]\npath = "orders.csv"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (INPUT + "[value]\nmargn = 0.3", 'value: unknown key "margn". The nearest is "margin"'),
        (INPUT + "[value]\nmargin = 30", "value.margin"),
        (INPUT + "[value]\nannual_discount_rate = nan", "value.annual_discount_rate"),
        ('timezone = "Europe/Pari"\n' + INPUT, "Europe/Paris"),
        ("as_of = 2999-01-01\n" + INPUT, "in the future"),
        ("[transaction]", '"transactions"'),
        ("", "nothing to read"),
        ("[transactions", "not valid TOML"),
    ],
)
def test_a_fault_in_the_settings_is_named(tmp_path, text, message):
    (tmp_path / "shop.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_project(tmp_path / "shop.toml")


def test_paths_start_beside_a_project_file_as_windows_saves_it(tmp_path):
    (tmp_path / "shop.toml").write_text(INPUT, encoding="utf-8-sig", newline="\r\n")
    assert load_project(tmp_path / "shop.toml").transactions.path == str(tmp_path / "orders.csv")
