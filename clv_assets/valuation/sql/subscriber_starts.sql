-- How many subscribers joined on each day. Of those who joined before the data begins, only the stayers are known.
SELECT start_date AS day, count(*) AS subscribers
FROM subscribers
WHERE start_date IS NOT NULL AND coalesce(start_known, TRUE) AND coalesce(entry_months, 0) = 0
GROUP BY ALL
