"""Half months in which next to nothing was sold. On a log scale they would outweigh all the others."""

import numpy as np
import pandas as pd

from clv_assets.forecasts.season import HALVES_A_YEAR


def allow_for_closures(periods: pd.DataFrame) -> pd.DataFrame:
    """Adds `opening`, a factor on `expected` for closures that come every year, and `gap` for those that do not.

    A gap is a lockdown or a hole in the export, and teaches nothing. One that has not ended yet is no gap.
    During a yearly closure, `pace` and `expected` ahead are multiplied by `restored`.
    """
    known = periods[periods.month < 0]
    shut = known.purchases < 0.1 * known.expected
    telling = known.expected >= 3
    seasons = known.half % HALVES_A_YEAR
    times = shut[telling].groupby(seasons[telling]).agg(["all", "size"])
    # With one year to go by, only a long closure is taken to be yearly.
    long = known.half.nunique() >= HALVES_A_YEAR - 2 and shut[telling].sum() > telling.sum() / 4
    yearly = times.index[times["all"] & (long | (times["size"] > 1))]

    closed = seasons.isin(yearly)
    opening, restored = pd.Series(1.0, periods.index), pd.Series(1.0, periods.index)
    if closed.any() and known.purchases[~closed].sum() > 0:
        # What the purchase model spreads over the year is sold while the shop is open.
        trickle = (known.purchases[closed].sum() + 0.5) / known.expected[closed].sum()
        busy = known.purchases[~closed].sum() / known.expected[~closed].sum()
        opening[:] = np.where((periods.half % HALVES_A_YEAR).isin(yearly), trickle, max(busy, 1))
        restored[periods.month >= 0] = _given_up_on(periods, closed)
    reopened = (~shut & telling)[::-1].cummax()[::-1]
    gap = shut & (known.expected >= 10) & ~closed & reopened
    periods = periods.assign(pace=periods.pace * restored, expected=periods.expected * restored, restored=restored)
    return periods.assign(opening=opening, gap=gap.reindex(periods.index, fill_value=False))


def _given_up_on(periods: pd.DataFrame, closed: pd.Series) -> float:
    """The factor that undoes what the purchase model has made of the present closure: it took silence for leaving."""
    since_open = periods.pace[closed.index][closed[::-1].cummin()[::-1]]
    if since_open.empty:
        return 1.0
    # Over those months some have left all the same, at the rate that the model sees ahead.
    ahead = periods[periods.month >= 0].groupby("month").pace.first().to_numpy()
    return max(since_open.iloc[0] * ahead[min(len(since_open) // 2, 11)] / ahead[0] ** 2, 1.0)
