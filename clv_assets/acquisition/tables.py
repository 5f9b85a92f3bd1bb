"""The published tables of prospects."""

from clv_assets.core.tables import TableDef, flag, integer, number, probability, text

TABLES = (
    TableDef(
        "prospect_scores",
        "One row for each prospect. Values are in the units of the `value` column: for a yes-or-no outcome, a chance.",
        ("prospect_id",),
        {
            "prospect_id": text("The prospect's id, or else their row in the input."),
            "rank": integer("1 has the highest expected_value or, without a `value`, the highest p_convert."),
            "converted": flag("Whether they converted. NULL for those still open.", optional=True),
            "p_convert": probability("The logistic model's chance that they convert."),
            "value_if_converted": number("Their value should they convert, corrected for selection."),
            "uncorrected_value": number("The same from a model of the converts alone."),
            "expected_value": number("p_convert times value_if_converted."),
        },
    ),
    TableDef(
        "acquisition_summary",
        "One row for each figure of the prospect models.",
        ("metric",),
        {
            "metric": text("`prospects`, `conversion_rate`, `held_out_auc`, and the value model's `sigma` and `rho`."),
            "value": number("The figure."),
        },
    ),
    TableDef(
        "funnel",
        "One row for each stage, and for repeat purchase and advocacy where they can be told.",
        ("position",),
        {
            "position": integer("The stage's place, from 1."),
            "stage": text("The stage."),
            "people": integer("Prospects who got at least this far."),
            "from_stage": text("The stage that conversion is measured from.", optional=True),
            "conversion": probability("The share of those at from_stage who got here.", optional=True),
            "drop_off": probability("The share who did not.", optional=True),
            "share_of_all": probability("The share of all prospects who got here."),
        },
    ),
)
