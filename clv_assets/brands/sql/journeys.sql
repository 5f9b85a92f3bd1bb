-- One row a customer, over the latest periods that do not overlap: a digit for each segment, and 0 for absence.
SELECT
    customer_id,
    string_agg(CAST(coalesce(seen_segment, 0) AS VARCHAR), '' ORDER BY period) AS journey,
    avg(CAST(next_segment = segment AS INTEGER)) AS stay_share
FROM panel
WHERE ($now - period) % $steps_apart = 0 AND $now - period < $longest * $steps_apart
GROUP BY customer_id
ORDER BY md5(customer_id), customer_id
