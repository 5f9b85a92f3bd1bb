-- By day, what everyone bought, net of refunds.
WITH flows AS (
    SELECT day, amount, 1 AS bought FROM purchases
    UNION ALL
    SELECT day, amount, 0 AS bought FROM refunds
)

SELECT
    day,
    CAST(sum(bought) AS DOUBLE) AS purchases,
    CAST(coalesce(sum(amount), 0) AS DOUBLE) AS revenue,
    CAST(coalesce(sum(CAST(pow(CAST(amount AS DOUBLE), 2) AS DECIMAL(38, 4))), 0) AS DOUBLE) AS squares
FROM flows
GROUP BY day
