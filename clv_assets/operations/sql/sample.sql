-- Any scattered rows will do, so it does not matter that engines hash differently.
SELECT customer_id, day
FROM given
ORDER BY hash(customer_id, day)
LIMIT 500
