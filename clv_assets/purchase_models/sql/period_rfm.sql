-- One row a customer: their purchases counted in whole periods of $months months, numbered from year 0.
WITH numbered AS (
    SELECT customer_id, CAST(floor((year(day) * 12 + month(day) - 1) / $months) AS INTEGER) AS period
    FROM purchases
    WHERE day < $before
)
SELECT
    customer_id,
    count(DISTINCT period) - 1 AS frequency,
    max(period) - min(period) AS recency_periods,
    $last_period - min(period) AS age_periods
FROM numbered
GROUP BY customer_id
