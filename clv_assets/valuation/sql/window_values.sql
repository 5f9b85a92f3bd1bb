-- One row for each customer and window: what they brought within it, plus the forecast for the days that are left of it.
WITH windows AS (
    SELECT
        *,
        coalesce(days_watched >= days, FALSE) AS ended,
        greatest(days - tenure_days, 0) / (365.25 / 12) AS months_left,
        coalesce(second_order_days < days, FALSE) AS came_back,
        CASE days WHEN 30 THEN revenue_30 WHEN 90 THEN revenue_90 WHEN 180 THEN revenue_180 ELSE revenue_365 END AS so_far
    FROM customer_values, unnest($lengths) AS lengths (days)
),

weighted AS (
    SELECT
        *,
        least(months_left, 1) AS to_1m,
        least(greatest(months_left - 1, 0) / 2, 1) AS to_3m,
        greatest(months_left - 3, 0) / 9 AS to_12m
    FROM windows
)

SELECT
    business, customer_id, cohort, channel, is_new, days, ended, so_far, came_back,
    joined, first_revenue, horizon_over_first_year,
    so_far + to_1m * expected_revenue_1m + to_3m * (expected_revenue_3m - expected_revenue_1m)
        + to_12m * (expected_revenue_12m - expected_revenue_3m) AS forecast,
    CASE
        WHEN came_back THEN 1
        WHEN business = 'subscriptions' THEN CASE WHEN active AND renewal_days < days THEN p_renewal ELSE 0 END
        ELSE to_1m * p_purchase_1m + to_3m * (p_purchase_3m - p_purchase_1m) + to_12m * (p_purchase_12m - p_purchase_3m)
    END AS p_came_back
FROM weighted
