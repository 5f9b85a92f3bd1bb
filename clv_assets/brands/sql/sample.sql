-- The rows that a model fitted at the end of period $now learns from, and those that it is tested on.
WITH chosen AS (
    SELECT customer_id FROM panel WHERE period = $now ORDER BY md5(customer_id), customer_id LIMIT $customers
)

SELECT panel.*
FROM panel
JOIN chosen USING (customer_id)
WHERE period BETWEEN $now - $look_back AND $now
