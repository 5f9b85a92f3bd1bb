-- One row for each customer who bought on or after $split.
SELECT customer_id, count(*) AS purchases
FROM purchases
WHERE day >= $split
GROUP BY customer_id
