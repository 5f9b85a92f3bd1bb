-- One row a customer and period since their entry. The columns named next_* and lapse_period look ahead, and are
-- outcomes. Every other is known at the period's end.
WITH grid AS (
    SELECT
        entries.customer_id,
        entries.entry,
        periods.period,
        CAST(periods.period_start AS DATE) AS period_start,
        CAST(periods.period_end AS DATE) AS period_end,
        periods.end_day,
        shopped.period IS NOT NULL AS observed,
        CAST(shopped.segment AS INTEGER) AS seen_segment,
        periods.end_day - shopped.days_since_shopping AS shopping_day,
        periods.end_day - shopped.days_since_target AS target_day,
        periods.end_day - shopped.days_since_other AS other_day,
        CASE WHEN shopped.period IS NULL THEN 0 ELSE 1 END AS shopped,
        CASE WHEN shopped.target_days > 0 THEN 1 ELSE 0 END AS with_target
        {measures}
    FROM (SELECT DISTINCT customer_id, entry FROM shopped) AS entries
    JOIN periods ON periods.period >= entries.entry
    LEFT JOIN shopped ON shopped.customer_id = entries.customer_id AND shopped.period = periods.period
),

pasts AS (
    SELECT
        *,
        last_value(seen_segment IGNORE NULLS) OVER so_far AS segment,
        end_day - max(shopping_day) OVER so_far AS days_since_shopping,
        end_day - max(target_day) OVER so_far AS days_since_target,
        end_day - max(other_day) OVER so_far AS days_since_other,
        period - max(CASE WHEN observed THEN period END) OVER so_far AS periods_away,
        count(seen_segment) OVER so_far AS periods_shopped
        {sums}
    FROM grid
    WINDOW
        so_far AS (PARTITION BY customer_id ORDER BY period ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW),
        recent AS (PARTITION BY customer_id ORDER BY period ROWS BETWEEN 2 PRECEDING AND CURRENT ROW),
        longer AS (PARTITION BY customer_id ORDER BY period ROWS BETWEEN 11 PRECEDING AND CURRENT ROW)
),

-- Only periods of shopping count: staying away from the shop is not leaving the brand. NULL before its first purchase.
runs AS (
    SELECT
        *,
        periods_shopped - max(CASE WHEN with_target = 1 THEN periods_shopped END) OVER (
            PARTITION BY customer_id ORDER BY period ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
        ) AS periods_without_target
    FROM pasts
)

SELECT
    *,
    lead(seen_segment, {steps_apart}) OVER (PARTITION BY customer_id ORDER BY period) AS next_segment,
    min(CASE WHEN with_target = 1 THEN period END) OVER later AS next_target_period,
    min(CASE WHEN periods_without_target >= $churn_after THEN period END) OVER later AS lapse_period
FROM runs
WINDOW later AS (PARTITION BY customer_id ORDER BY period DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
