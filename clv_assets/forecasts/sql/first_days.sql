-- When each customer was first seen, and their place in the queue for the sample.
SELECT customer_id, min(day) AS first_day, md5(customer_id) AS lot
FROM purchases
GROUP BY customer_id
