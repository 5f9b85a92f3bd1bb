-- Everyone's purchases and net revenue, by the month of the customer's first purchase and the month of the sale.
WITH flows AS (
    SELECT customer_id, day, amount, 1 AS bought FROM purchases
    UNION ALL
    SELECT customer_id, day, amount, 0 AS bought FROM refunds
)

SELECT
    year(c.first_day) * 12 + month(c.first_day) AS cohort_month,
    year(f.day) * 12 + month(f.day) AS sale_month,
    CAST(sum(f.bought) AS BIGINT) AS purchases,
    CAST(sum(f.amount) AS DOUBLE) AS revenue
FROM flows AS f
INNER JOIN first_days AS c ON f.customer_id = c.customer_id
GROUP BY 1, 2
ORDER BY 1, 2
