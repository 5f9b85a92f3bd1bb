-- What the customers known on $observation_end did next. Revenue is net of the refunds in the same window.
WITH flows AS (
    SELECT customer_id, day, amount, 1 AS bought FROM purchases WHERE day >= $observation_end AND day < $end_12m
    UNION ALL
    SELECT customer_id, day, amount, 0 AS bought FROM refunds WHERE day >= $observation_end AND day < $end_12m
)

SELECT
    k.customer_id,
    date_diff('day', $observation_end, min(CASE WHEN f.bought = 1 THEN f.day END)) + 1 AS days_to_purchase,
    count(CASE WHEN f.bought = 1 AND f.day < $end_1m THEN 1 END) AS purchases_1m,
    count(CASE WHEN f.bought = 1 AND f.day < $end_3m THEN 1 END) AS purchases_3m,
    count(CASE WHEN f.bought = 1 THEN 1 END) AS purchases_12m,
    CAST(coalesce(sum(CASE WHEN f.day < $end_1m THEN f.amount END), 0) AS DOUBLE) AS revenue_1m,
    CAST(coalesce(sum(CASE WHEN f.day < $end_3m THEN f.amount END), 0) AS DOUBLE) AS revenue_3m,
    CAST(coalesce(sum(f.amount), 0) AS DOUBLE) AS revenue_12m
FROM known AS k
LEFT JOIN flows AS f ON k.customer_id = f.customer_id
GROUP BY k.customer_id
ORDER BY k.customer_id
