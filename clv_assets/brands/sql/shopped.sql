-- One row a customer and period in which they shopped, from their entry on, with its segment.
WITH totals AS (
    SELECT
        customer_id,
        period,
        count(*) AS shopping_days,
        sum(target) AS target_days,
        sum(other) AS other_days,
        sum(greatest(target, other)) AS category_days,
        sum(competing) AS competing_days,
        sum(target_spend) AS target_spend,
        sum(other_spend) AS other_spend,
        sum(competing_spend) AS competing_spend,
        sum(total_spend) AS total_spend,
        min(days_before_end) AS days_since_shopping,
        min(CASE WHEN target = 1 THEN days_before_end END) AS days_since_target,
        min(CASE WHEN other = 1 THEN days_before_end END) AS days_since_other
        {watched}
    FROM visits
    JOIN calendar ON visits.day = CAST(calendar.day AS DATE)
    GROUP BY customer_id, period
),

entries AS (
    SELECT
        *,
        min(CASE WHEN category_days + competing_days > 0 THEN period END) OVER (PARTITION BY customer_id) AS entry
    FROM totals
)

SELECT *, (
{rule}
) AS segment
FROM entries
WHERE period >= entry
