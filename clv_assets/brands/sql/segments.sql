-- Usage is measured per period of shopping: in money, or in days where there are no amounts.
WITH used AS (
    SELECT
        *,
        CASE
            WHEN (SELECT max(total_spend) FROM panel) > 0 THEN target_spend_longer + other_spend_longer
            ELSE category_days_longer
        END / greatest(shopped_longer, 1) AS category_use
    FROM panel
),

ranked AS (
    SELECT *, percent_rank() OVER (PARTITION BY period ORDER BY round(category_use, 6)) AS place FROM used
)

SELECT
    customer_id,
    period_start,
    period_end,
    segment,
    observed,
    CASE WHEN place * 3 < 1 THEN 'light' WHEN place * 3 < 2 THEN 'moderate' ELSE 'heavy' END AS usage_tier
FROM ranked
