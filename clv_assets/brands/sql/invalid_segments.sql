SELECT customer_id, period, coalesce(CAST(segment AS VARCHAR), 'NULL') AS segment
FROM shopped
WHERE NOT coalesce(TRY_CAST(CAST(segment AS VARCHAR) AS DOUBLE) IN (1, 2, 3, 4, 5, 6, 7), FALSE)
ORDER BY period, customer_id
LIMIT 1
