-- One row for each cohort and day on which its monthly revenue changed. A stay joins the cohort of the month in which it
-- became known, and its later contracts go with it.
WITH placed AS (
    SELECT
        date_trunc('month', min(observed_from) OVER (PARTITION BY contracts.customer_id, stays.start_date))::DATE AS cohort,
        contracts.start_date,
        end_date,
        start_known,
        monthly_revenue::DECIMAL(38, 10) AS revenue,
        row_number() OVER (PARTITION BY contracts.customer_id, stays.start_date ORDER BY contracts.start_date) = 1 AS joins
    FROM contracts
    ASOF JOIN stays ON contracts.customer_id = stays.customer_id AND contracts.start_date >= stays.start_date
), changes AS (
    SELECT cohort, start_date AS day, revenue AS change, joins, joins AND NOT start_known AS is_older FROM placed
    UNION ALL
    SELECT cohort, end_date, -revenue, false, false FROM placed
)
SELECT
    cohort,
    day,
    coalesce(sum(change), 0)::DOUBLE AS change,
    count(*) FILTER (joins) AS joined,
    count(*) FILTER (is_older) AS older  -- Of those: first seen on this day, but there before the data begins.
FROM changes
WHERE day < $as_of
GROUP BY ALL
ORDER BY ALL
