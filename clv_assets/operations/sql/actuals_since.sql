-- What the customers scored in one month went on to buy before $until.
WITH scored AS (
    SELECT customer_id FROM score_history WHERE as_of = $as_of
),

movements AS (
    SELECT customer_id, day, amount, 1 AS purchases FROM purchases
    UNION ALL
    SELECT customer_id, day, amount, 0 AS purchases FROM refunds
)

SELECT coalesce(sum(m.purchases), 0) AS actual_purchases, CAST(coalesce(sum(m.amount), 0) AS DOUBLE) AS actual_revenue
FROM movements AS m
INNER JOIN scored ON m.customer_id = scored.customer_id
WHERE m.day >= $as_of AND m.day < $until
