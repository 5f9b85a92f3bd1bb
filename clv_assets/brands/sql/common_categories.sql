SELECT category, count(DISTINCT customer_id) AS customers
FROM lines
WHERE day < $before AND category IS NOT NULL
GROUP BY category
