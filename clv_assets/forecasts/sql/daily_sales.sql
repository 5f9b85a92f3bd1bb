-- By day, from $observation_end up to $end_day, what the customers known at the start bought, net of refunds.
WITH flows AS (
    SELECT customer_id, day, amount, 1 AS bought FROM purchases WHERE day >= $observation_end AND day < $end_day
    UNION ALL
    SELECT customer_id, day, amount, 0 AS bought FROM refunds WHERE day >= $observation_end AND day < $end_day
)

SELECT
    day,
    CAST(sum(bought) AS DOUBLE) AS purchases,
    CAST(coalesce(sum(amount), 0) AS DOUBLE) AS revenue,
    CAST(coalesce(sum(CAST(pow(CAST(amount AS DOUBLE), 2) AS DECIMAL(38, 4))), 0) AS DOUBLE) AS squares
FROM flows
WHERE customer_id IN (SELECT customer_id FROM known)
GROUP BY day
