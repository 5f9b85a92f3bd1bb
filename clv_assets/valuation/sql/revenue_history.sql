-- One row for each calendar month before $as_of. Together the parts are all the money that was read.
WITH joined AS (
    SELECT customer_id, min(day) AS day FROM lines GROUP BY customer_id
),

parts AS (
    SELECT
        lines.day,
        lines.amount,
        CASE WHEN date_trunc('month', joined.day) = date_trunc('month', lines.day) THEN 'new' ELSE 'existing' END AS part
    FROM lines
    JOIN joined ON lines.customer_id = joined.customer_id
    UNION ALL
    SELECT day, amount, 'anonymous' FROM anonymous_sales
)

SELECT
    CAST(date_trunc('month', day) AS DATE) AS month,
    coalesce(sum(amount) FILTER (WHERE part = 'existing'), 0) AS existing_revenue,
    coalesce(sum(amount) FILTER (WHERE part = 'new'), 0) AS new_revenue,
    coalesce(sum(amount) FILTER (WHERE part = 'anonymous'), 0) AS anonymous_revenue,
    coalesce(sum(amount), 0) AS books_revenue
FROM parts
WHERE day < $as_of
GROUP BY CAST(date_trunc('month', day) AS DATE)
