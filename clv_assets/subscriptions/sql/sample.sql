-- The contracts of the customers with the lowest digests among those seen before a date.
SELECT *
FROM contracts
WHERE customer_id IN (
    SELECT customer_id FROM contracts WHERE start_date < $as_of
    GROUP BY customer_id ORDER BY md5(customer_id) LIMIT $customers
)
