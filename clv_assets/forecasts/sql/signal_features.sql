-- How many different products, channels and events each customer had shown, and the commonest ones lately.
WITH weighted AS (
    SELECT
        customer_id,
        kind || ' ' || name AS label,
        CAST(floor(1e6 * exp(date_diff('day', day, $observation_end) / -90e0)) AS INTEGER) AS weight
    FROM signals
    WHERE day < $observation_end
)

SELECT customer_id, count(DISTINCT label) AS variety{columns}
FROM weighted
GROUP BY customer_id
