-- One row for each customer and value that their first order shows in the column `shown`: an order may hold several.
WITH seen AS (
    SELECT DISTINCT lines.customer_id, nullif(trim(lines.shown::VARCHAR), '') AS level
    FROM lines
    JOIN rfm ON lines.customer_id = rfm.customer_id AND lines.day = rfm.first_purchase
    WHERE coalesce(lines.amount, 0) >= 0
)

SELECT customer_id, $dimension AS dimension, coalesce(level, '(none)') AS level
FROM seen
QUALIFY level IS NOT NULL OR count(*) OVER (PARTITION BY customer_id) = 1
