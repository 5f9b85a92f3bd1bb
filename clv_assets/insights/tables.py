"""The published tables about who the customers are."""

from clv_assets.core.tables import CUSTOMER_ID, TableDef, day, flag, integer, number, probability, text

_COLUMN = text("The measure or attribute.")
_IS_ATTRIBUTE = flag("Whether it is one of the user's attributes, which carry no date.")
_HELD_OUT = day("The held-out date. NULL where the input has no dates, and customers were held out.", optional=True)
_WINDOW = integer("To be retained is to buy again, or to keep a subscription, for this many months.")
_OF_NUMBERS = {
    "minimum": "The least value.",
    "maximum": "The greatest value.",
    "mean": "The mean.",
    "median": "The median.",
    "std_dev": "The standard deviation.",
    "iqr": "The distance between the quartiles.",
    "skew": "The skewness.",
    "kurtosis": "The excess kurtosis: 0 for a normal distribution.",
}
_RULES = {
    "iqr": "more than 1.5 IQR beyond a quartile",
    "percentile": "below the 1st percentile or above the 99th",
    "z_score": "more than 3 standard deviations from the mean",
}

TABLES = (
    TableDef(
        "customer_segments",
        "One row a customer. Where there are buyers, clusters and scores are theirs alone.",
        ("customer_id",),
        {
            "customer_id": CUSTOMER_ID,
            "rfm_segment": text(
                "Champions, Loyal, At risk and so on: as a buyer or, for one who never bought, a subscriber."
            ),
            "subscriber_segment": text("Their segment as a subscriber, if they are or were one.", optional=True),
            "cluster": text("The cluster, which the table clusters describes.", optional=True),
            "engagement_score": number(
                "From 0 to 100. NULL where the history is too short to learn it.", optional=True
            ),
            "recency_score": integer(
                "From 1 to 5, by fifths: 5 bought most lately. NULL for subscribers.", optional=True
            ),
            "frequency_score": integer("From 1 to 5: 5 bought most often. NULL for subscribers.", optional=True),
            "monetary_score": integer("From 1 to 5: 5 brought most revenue.", optional=True),
        },
    ),
    TableDef(
        "segment_moves",
        "One row for each business, and pair of an earlier segment and today's.",
        ("business", "from_segment", "to_segment"),
        {
            "business": text("`transactions` for buyers, `subscriptions` for subscribers."),
            "from_segment": text("The segment then, or `Not yet a customer`."),
            "to_segment": text("The segment today."),
            "since": day("The earlier date."),
            "customers": integer("How many made this move."),
            "net_revenue": number("Their revenue to date.", optional=True),
            "clv": number("Their CLV today.", optional=True),
        },
    ),
    TableDef(
        "clusters",
        "One row a cluster.",
        ("cluster",),
        {"cluster": text("Its name, from where its centre lies."), "description": text("Its median member.")},
    ),
    TableDef(
        "cluster_choice",
        "One row for each number of clusters that was tried.",
        ("clusters",),
        {
            "clusters": integer("The number."),
            "silhouette": number("From -1 to 1. Above 0.5, the clusters are well apart."),
            "chosen": flag("Whether this number is used."),
        },
    ),
    TableDef(
        "engagement_weights",
        "One row for each signal in the engagement score.",
        ("signal",),
        {
            "signal": text("What is measured."),
            "level": text("For a category, the level whose presence counts as 1.", optional=True),
            "points": number("The most that it can add. The points add up to 100."),
            "no_points_at": number("The value at which it adds nothing."),
            "full_points_at": number("The value at which it adds them all. In between, the scale is log(1 + value)."),
        },
    ),
    TableDef(
        "engagement_backtest",
        "One row for each held-out date, scored with weights learnt before it.",
        (),
        {
            "observation_end": _HELD_OUT,
            "window_months": _WINDOW,
            "customers": integer("How many were scored."),
            "retention": probability("The share retained."),
            "auc": probability("The chance that a retained customer scored above a lapsed one."),
            "recency_auc": probability("The same for recency alone. NULL for subscribers.", optional=True),
        },
    ),
    TableDef(
        "engagement_deciles",
        "One row for each tenth of the customers by engagement score, over the held-out dates.",
        ("decile",),
        {
            "decile": integer("From 1, the least engaged, to 10. Equal scores share a decile."),
            "customers": integer("Customers, counted once on each date."),
            "mean_score": number("Their mean score."),
            "retention": probability("The share retained."),
        },
    ),
    TableDef(
        "retention_drivers",
        "One row a measure or attribute: how it went with retention on held-out data. Associations, not causes.",
        ("rank",),
        {
            "rank": integer("1 separates stayers from leavers best."),
            "driver": _COLUMN,
            "is_attribute": _IS_ATTRIBUTE,
            "level": text("The group, chosen on earlier data."),
            "customers": integer("Its size."),
            "retention": probability("The share of it that was retained."),
            "others_retention": probability("The same among the others who have a value."),
            "difference": number("The first less the second."),
            "ci_low": number("The low end of the difference's 95% interval."),
            "ci_high": number("The high end."),
            "is_clear": flag("Whether it is beyond chance at 5%, given how many columns were tried."),
            "observation_end": _HELD_OUT,
            "window_months": _WINDOW,
        },
    ),
    TableDef(
        "lapse_tree",
        "One row for each node of a small tree of who lapses.",
        ("node",),
        {
            "node": integer("The node. The root is 0."),
            "parent": integer("The node above it.", optional=True),
            "rule": text("Which of the parent's customers it holds."),
            "customers": integer("Held-out customers in it."),
            "lapse_rate": probability("The share of them that was not retained.", optional=True),
        },
    ),
    TableDef(
        "data_profile",
        "One row for each column of the customer table. Statistics of numbers are NULL for other kinds.",
        (),
        {
            "column_name": _COLUMN,
            "is_attribute": _IS_ATTRIBUTE,
            "kind": text("number, category or date; or empty, constant or text, which no analysis uses."),
            "customers": integer("Customers profiled: 50,000 at most. A number's range and mean cover everyone."),
            "distinct_values": integer("Distinct values among them."),
            "missing_share": probability("The share with no value."),
            "mode": text("The commonest value. NULL for free text.", optional=True),
            "first_day": day("The earliest of a column of dates.", optional=True),
            "last_day": day("The latest.", optional=True),
            **{name: number(comment, optional=True) for name, comment in _OF_NUMBERS.items()},
            **{f"outliers_{rule}": integer(f"Values {it}.", optional=True) for rule, it in _RULES.items()},
        },
    ),
    TableDef(
        "data_distributions",
        "One row for each bin of a number or common level of a category, among the customers profiled.",
        (),
        {
            "column_name": _COLUMN,
            "position": integer("The bin's place, from 0."),
            "bin": text("The level, or the value at which the bin starts."),
            "customers": integer("Customers in it."),
        },
    ),
    TableDef(
        "customer_outliers",
        "One row for each customer whom any rule flags. They stay in every model and total.",
        ("customer_id",),
        {
            "customer_id": CUSTOMER_ID,
            **{f"columns_{rule}": integer(f"Columns in which they are {it}.") for rule, it in _RULES.items()},
            "multivariate": flag("Whether the distance is beyond the 99.9% point of its chi-squared distribution."),
            "mahalanobis_distance": number("From the mean customer, on the logs of the main measures."),
        },
    ),
    TableDef(
        "correlations",
        "One row for each ordered pair of up to 16 columns.",
        (),
        {
            "variable": _COLUMN,
            "other_variable": _COLUMN,
            "correlation": number("Spearman's, over the customers who have both."),
        },
    ),
    TableDef(
        "factor_scree",
        "One row for each possible factor.",
        ("factor",),
        {
            "factor": integer("Its number, largest first."),
            "eigenvalue": number("Of the correlation matrix: how many columns' worth of variance it holds."),
            "noise": number("What unrelated columns would reach one time in 20."),
            "kept": flag("Whether it is in factor_loadings."),
        },
    ),
    TableDef(
        "factor_loadings",
        "One row for each column and kept factor.",
        (),
        {"variable": _COLUMN, "factor": integer("The factor."), "loading": number("After a varimax rotation.")},
    ),
    TableDef(
        "attribute_outcomes",
        "One row for each attribute, level and segment, among the customers profiled.",
        (),
        {
            "attribute": text("The attribute."),
            "level": text("One of its common levels, or a quarter of its range."),
            "position": integer("The level's place in order."),
            "segment": text("`all`; a buyer's segment when the window began; or a subscriber's cluster."),
            "customers": integer("Customers in it."),
            "is_clear": flag("Whether value differs by this attribute beyond chance, given how many were tried."),
            "mean_clv": number("Of buyers, or of active subscribers. NULL for fewer than 10.", optional=True),
            "retention": probability("Bought in the latest window, or still subscribed. NULL alike.", optional=True),
        },
    ),
)
