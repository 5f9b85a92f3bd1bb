-- How many of the prospects who bought are found among the customers, and how many of those bought or paid again.
SELECT count(*) AS found, count(*) FILTER (came_back) AS came_back
FROM buyers
JOIN (SELECT customer_id, bool_or(came_back) AS came_back FROM customers GROUP BY ALL) USING (customer_id)
