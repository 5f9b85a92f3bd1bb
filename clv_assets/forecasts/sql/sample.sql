-- The customers that $observation_end learns from.
SELECT customer_id
FROM first_days
WHERE first_day < $observation_end
ORDER BY lot
LIMIT $size
