import pytest

from tests.forecasts.shop import END, SAMPLE, backtests, full_shop, today


@pytest.fixture(scope="session")
def shop():
    return full_shop()


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def past(shop, cache):
    """The shop's backtests, from an empty cache, which they fill."""
    return backtests(shop.forecasting(END, cache, **SAMPLE))


@pytest.fixture(scope="session")
def present(shop, past, cache):
    return today(shop.forecasting(END, cache, **SAMPLE), margin=0.3)
