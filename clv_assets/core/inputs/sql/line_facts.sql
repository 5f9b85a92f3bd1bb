SELECT
    count(*) FILTER (customer_id IS NULL OR day IS NULL OR (amount IS NULL AND $has_amounts)) AS incomplete,
    min(customer_id) FILTER (customer_id IN ('0', '-1')) AS filler_id,
    count(*) FILTER (customer_id IN ('0', '-1')) AS filler_rows,
    min(day) AS first_day,
    max(day) AS last_day,
    sum(amount) AS amount
FROM lines
