-- How long each purchase waited for the customer's next. The last one is still waiting on the eve of $observation_end.
WITH ordered AS (
    SELECT
        day,
        lead(day) OVER (PARTITION BY customer_id ORDER BY day) AS next_day,
        row_number() OVER (PARTITION BY customer_id ORDER BY day) = 1 AS is_first
    FROM purchases
    WHERE day < $observation_end
)

SELECT
    is_first,
    next_day IS NOT NULL AS ended,
    coalesce(date_diff('day', day, next_day), date_diff('day', day, $observation_end) - 1) AS days,
    count(*) AS waits
FROM ordered
GROUP BY 1, 2, 3
ORDER BY 1, 2, 3
