-- The rows of the sampled customers.
SELECT *
FROM given
WHERE customer_id IN (SELECT customer_id FROM sampled)
