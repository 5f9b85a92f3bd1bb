SELECT
    count(*) FILTER (customer_id IS NULL OR day IS NULL OR (amount IS NULL AND $has_amounts)) AS incomplete,
    count(*) FILTER (customer_id = '0') AS rows_of_0,
    count(*) FILTER (customer_id = '-1') AS rows_of_minus_1,
    min(day) AS first_day,
    max(day) AS last_day,
    sum(amount) AS amount
FROM lines
