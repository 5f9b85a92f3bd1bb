-- The days on which each customer showed each value of one column, such as a product or an event.
SELECT DISTINCT customer_id, day, $kind AS kind, CAST({column} AS VARCHAR) AS name
FROM given
WHERE {column} IS NOT NULL AND day < $as_of
