-- For each interval and length: what became of the runs that reached it, where the next payment has fallen due.
SELECT
    interval_days,
    position AS payments,
    count(*) AS due,
    count(*) FILTER (paid_again) AS paid_again,
    count(*) FILTER (position < run_length) AS went_on,
    count(DISTINCT customer_id) FILTER (position < run_length) AS payers
FROM runs
WHERE day + longest::INTEGER < $as_of
GROUP BY ALL
