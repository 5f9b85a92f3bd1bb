SELECT customer_id, day, amount
FROM customer_days
WHERE is_purchase
