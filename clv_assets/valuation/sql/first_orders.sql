-- One row for each customer and value that their first order shows in the column `shown`: an order may hold several.
WITH seen AS (
    SELECT DISTINCT lines.customer_id, nullif(trim(CAST(lines.shown AS VARCHAR)), '') AS level
    FROM lines
    JOIN rfm ON lines.customer_id = rfm.customer_id AND lines.day = rfm.first_purchase
    WHERE coalesce(lines.amount, 0) >= 0
)

SELECT 'transactions' AS business, customer_id, $dimension AS dimension, coalesce(level, '(none)') AS level
FROM (SELECT *, count(*) OVER (PARTITION BY customer_id) AS levels FROM seen) AS counted
WHERE level IS NOT NULL OR levels = 1
