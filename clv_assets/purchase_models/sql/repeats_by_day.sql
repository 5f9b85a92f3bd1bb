-- One row for each day on which any of the customers in rfm bought again.
SELECT purchases.day, count(*) AS purchases
FROM purchases
JOIN rfm ON purchases.customer_id = rfm.customer_id
WHERE purchases.day > rfm.first_purchase
GROUP BY purchases.day
