"""What to score prospects on when the project file does not say."""

import re

import pandas as pd

from clv_assets.core.settings.prospects import Prospects
from clv_assets.subscriptions.leaks import tells_outcome, words_of

# Only what is settled when a prospect first appears. A count of visits or calls may have grown because they converted.
_KNOWN_AT_FIRST = re.compile(
    r"((utm|lead|traffic|acquisition|marketing|first touch|original) )?(channel|source|medium|campaign)"
    r"|country|region|language|device( type)?|browser|landing page|industry|company size"
)


def with_features(settings: Prospects, prospects: pd.DataFrame) -> Prospects:
    """The listed features or, without any, the columns that say where a prospect came from."""
    if settings.conversion_features:
        return settings
    decided = prospects.dropna(subset="converted")
    converted, outcomes = decided["converted"].to_numpy() == 1, (settings.value, settings.stage, settings.converted)
    chosen = [
        name
        for name in prospects
        if _KNOWN_AT_FIRST.fullmatch(words_of(name))
        and name not in outcomes
        and decided[name].nunique() > 1
        and not tells_outcome(decided[name], converted)
    ]
    # Correcting value for selection rests on a feature that moves conversion alone, and only the user can name one.
    value = settings.value if settings.value_features else None
    return settings.model_copy(update={"conversion_features": chosen, "value": value})
