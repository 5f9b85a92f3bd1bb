-- The purchases of at most $customers customers, chosen by a hash of their ids.
WITH chosen AS (
    SELECT customer_id
    FROM rfm
    ORDER BY md5(customer_id)
    LIMIT $customers
)

SELECT purchases.*
FROM purchases
JOIN chosen ON purchases.customer_id = chosen.customer_id
