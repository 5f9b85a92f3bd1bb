-- One row for each customer, day and amount, with the run that it belongs to. A lone payment is a run of one.
WITH payments AS (
    SELECT DISTINCT customer_id, day, sum(amount) AS amount
    FROM lines
    WHERE day < $as_of AND lines.amount > 0 AND hash(customer_id) % $one_in = 0
    GROUP BY customer_id, day, lines.amount
), gaps AS (
    SELECT *, date_diff('day', lag(day) OVER alike, day) AS gap, lead(day) OVER alike IS NOT NULL AS paid_again
    FROM payments
    WINDOW alike AS (PARTITION BY customer_id, amount ORDER BY day)
), classed AS (
    SELECT gaps.*, interval_days, longest,
        count(interval_days) OVER (PARTITION BY customer_id, amount, interval_days) AS such_gaps
    FROM gaps LEFT JOIN intervals ON gap BETWEEN shortest AND longest
), judged AS (
    -- Only the commonest interval continues a run: two months between monthly payments are a break.
    SELECT *, interval_days = arg_max(interval_days, (such_gaps, -interval_days)) OVER alike AS continues
    FROM classed
    WINDOW alike AS (PARTITION BY customer_id, amount)
), started AS (
    SELECT *, max(day) FILTER (continues IS NOT TRUE) OVER (PARTITION BY customer_id, amount ORDER BY day) AS run_start
    FROM judged
)
SELECT
    customer_id, day, amount, paid_again, run_start,
    row_number() OVER (run ORDER BY day) AS position,
    count(*) OVER run AS run_length,
    max(interval_days) FILTER (continues) OVER run AS interval_days,
    max(longest) FILTER (continues) OVER run AS longest
FROM started
WINDOW run AS (PARTITION BY customer_id, amount, run_start)
