SELECT count(*) AS days, min(day) AS first_day, max(day) AS last_day, count(amount) > 0 AS has_amounts
FROM customer_days
WHERE coalesce(amount >= 0, TRUE)
