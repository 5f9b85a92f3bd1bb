-- The purchases of up to $size customers of each cohort. Later rows cannot change who is chosen.
WITH customers AS (
    SELECT customer_id, min(day) AS first_purchase FROM purchases GROUP BY customer_id
), drawn AS (
    SELECT
        customers.customer_id,
        calendar.month AS cohort,
        row_number() OVER (PARTITION BY calendar.month ORDER BY md5(customers.customer_id)) AS place
    FROM customers
    JOIN calendar ON customers.first_purchase = calendar.day
)
SELECT drawn.cohort, drawn.place, purchases.day
FROM drawn
JOIN purchases ON drawn.customer_id = purchases.customer_id
WHERE drawn.place <= $size
