"""Attributes that must not reach a model: ids, and whatever gives away the outcome or the duration."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from clv_assets.models.encoding import is_number

_IDENTITY = re.compile(
    r"\b(e ?mail address|phone number|uuid)\b|^(id|e ?mail|name|phone|address|unnamed.*|index|row ?(number)?)$"
    r"|\b(customer|user|account|subscriber|subscription|member|client|contact|first|last|full) "
    r"(id|number|name|e ?mail|description)\b"
)
_OUTCOME = re.compile(
    r"\b(churn\w*|cancel\w*|terminat\w*|attrit\w*|unsubscrib\w*|deactivat\w*|lapsed?|ended|exit\w*|leaving|refund\w*"
    r"|c?ltv|clv|win ?back)\b|^((customer|account|subscription|member) )?status$|^(is )?active$"
)
_DURATION = re.compile(r"\btenure\b")
_RUNNING_TOTAL = re.compile(r"\b(total|lifetime|cumulative|to date|count|paid)\b")
_DATE = (
    r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4})([ T].*)?"
)
FEWEST_ROWS = 20  # for a pattern to be more than chance

ID, DATE = "it identifies a subscriber", "it is a date, which gives away the tenure or the outcome"
OUTCOME, DURATION = "it gives away the outcome", "it gives away the tenure"


def screen(subscribers: pd.DataFrame, attributes: Sequence[str]) -> dict[str, str]:
    """The attributes to leave out, each with the reason. Names are a first guess, and the values decide the rest."""
    churned = subscribers["churned"].to_numpy(dtype=bool)
    reasons = {}
    for name in attributes:
        column, words = subscribers[name], words_of(name)
        if _IDENTITY.search(words):
            reasons[name] = ID
        elif _is_date(column):
            reasons[name] = DATE
        elif _OUTCOME.search(words) or tells_outcome(column, churned):
            reasons[name] = OUTCOME
        elif _DURATION.search(words) or _tells_tenure(column, subscribers, bool(_RUNNING_TOTAL.search(words))):
            reasons[name] = DURATION
        elif _is_id(column, words):
            reasons[name] = ID
    return reasons


def tells_outcome(column: pd.Series, churned: np.ndarray) -> bool:
    """Whether it all but separates leavers from the rest, or has values that only the one or the other have."""
    leavers, stayers = churned.sum(), (~churned).sum()
    if min(leavers, stayers) < FEWEST_ROWS / 2:
        return False
    if is_number(column):
        values = column.astype(float)
        ranks = values.rank().fillna((values.count() + 1) / 2).to_numpy()
        if abs(ranks[churned].mean() - ranks[~churned].mean()) / len(ranks) > 0.45:  # an AUC beyond 0.95
            return True
        column = values if values.nunique() <= 20 else np.ceil(values.rank(pct=True) * 20)
    for codes in (column.notna().to_numpy(dtype=int), pd.factorize(column, use_na_sentinel=False)[0]):
        left, size = np.bincount(codes, churned), np.bincount(codes)
        # A reason for leaving is often blank, so a few leavers are enough. A loyal segment is no leak until it is most.
        for own, everyone, least_share in ((left, leavers, 0.05), (size - left, stayers, 0.8)):
            pure = (own >= 0.98 * size) & (own * np.log(everyone / len(churned)) < np.log(1e-3 / len(size)))
            inside, total = own[pure].sum(), size[pure].sum()
            outside = (everyone - inside + 0.5) / (len(churned) - everyone - (total - inside) + 0.5)
            if inside >= least_share * everyone and (inside + 0.5) / (total - inside + 0.5) > 30 * outside:
                return True
    return False


def _tells_tenure(column: pd.Series, subscribers: pd.DataFrame, named_as_total: bool) -> bool:
    tenure = subscribers["tenure_months"]
    forms = [column]
    if is_number(column) and "monthly_revenue" in subscribers:
        # Tenure times price. Any constant over the price would follow tenure as far as the price does.
        price = subscribers["monthly_revenue"].where(subscribers["monthly_revenue"] > 0)
        if _association(price, tenure) < 0.3 or _association(column, tenure) > 0.5:
            forms.append(column / price)
    # A sign-up year or a serial number is the tenure exactly, but only among those who are still here.
    samples = np.ones(len(tenure), bool), ~subscribers["churned"].to_numpy(dtype=bool)
    strongest = max(_association(form[rows], tenure[rows]) for form in forms for rows in samples)
    return strongest > (0.4 if named_as_total else 0.85)


def _association(column: pd.Series, tenure: pd.Series) -> float:
    """Rank correlation with a number, or the correlation ratio with a category, from 0 to 1."""
    known = column.notna() if is_number(column) else slice(None)
    column, ranks = column[known], tenure[known].rank()
    if len(column) < FEWEST_ROWS or not ranks.var() > 0 or (levels := column.nunique(dropna=False)) < 2:
        return 0.0
    if is_number(column):
        return abs(np.corrcoef(column.astype(float).rank(), ranks)[0, 1])
    if levels > len(column) / 2:
        return 0.0
    within = ranks - ranks.groupby(pd.factorize(column)[0]).transform("mean")
    return float(np.sqrt(max(0, 1 - (within**2).sum() / (len(column) - levels) / ranks.var())))


def _is_id(column: pd.Series, words: str) -> bool:
    known = column.dropna()
    if len(known) < FEWEST_ROWS or (distinct := known.nunique()) < len(known) / 2:
        return False
    if not is_number(column):
        return True
    is_serial = distinct == len(known) and (known % 1 == 0).all() and known.max() - known.min() < 2 * len(known)
    return bool(is_serial or re.search(r"\b(id|number|no|code|key)$", words))


def _is_date(column: pd.Series) -> bool:
    if column.dtype.kind == "M":
        return True
    values = column.dropna().head(200).astype(str)
    return not is_number(column) and len(values) > 0 and values.str.fullmatch(_DATE).mean() > 0.9


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
