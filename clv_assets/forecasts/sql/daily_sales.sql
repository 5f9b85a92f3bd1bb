-- By day, from $first_day up to $end_day, what was bought, net of refunds.
WITH flows AS (
    SELECT day, amount, 1 AS bought FROM purchases WHERE day >= $first_day AND day < $end_day
    UNION ALL
    SELECT day, amount, 0 AS bought FROM refunds WHERE day >= $first_day AND day < $end_day
)

SELECT
    day,
    CAST(sum(bought) AS DOUBLE) AS purchases,
    CAST(coalesce(sum(amount), 0) AS DOUBLE) AS revenue,
    CAST(coalesce(sum(CAST(pow(CAST(amount AS DOUBLE), 2) AS DECIMAL(38, 4))), 0) AS DOUBLE) AS squares
FROM flows
GROUP BY day
