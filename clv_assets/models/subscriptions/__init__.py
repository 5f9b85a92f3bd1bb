"""Estimators and formulas for contracts, where churn is observed. Time is in months.

They read `tenure_months` and `churned`, and where a table has them:

- `entry_months`: the tenure at which the data began to show the subscriber.
- `observed_months`: from their start to the date of the data, whether they stayed or not.
- `billing_months`: the months between renewals.
"""

from clv_assets.models.subscriptions.cox import CoxRegression
from clv_assets.models.subscriptions.formulas import clv_perpetuity, constant_retention, margin_multiple
from clv_assets.models.subscriptions.kaplan_meier import kaplan_meier, log_rank_test
from clv_assets.models.subscriptions.sbg import ShiftedBetaGeometric
from clv_assets.models.subscriptions.survival import SubscriberSurvival
from clv_assets.models.subscriptions.tail import ParametricTail

__all__ = [
    "CoxRegression",
    "ParametricTail",
    "ShiftedBetaGeometric",
    "SubscriberSurvival",
    "clv_perpetuity",
    "constant_retention",
    "kaplan_meier",
    "log_rank_test",
    "margin_multiple",
]
