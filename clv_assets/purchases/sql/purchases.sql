SELECT customer_id, day, amount
FROM customer_days
WHERE coalesce(amount >= 0, TRUE)
