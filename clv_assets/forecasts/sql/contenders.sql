-- All who can be in the sample on any day: those with fewer than $size customers surely ahead of them when they came.
-- Counting by week and by the start of the lot lets a few more through, and spares a sort for each date.
WITH placed AS (
    SELECT customer_id, floor(date_diff('day', $first_day, first_day) / 7) AS week, substr(lot, 1, 2) AS band
    FROM first_days
),

arrivals AS (
    SELECT week, band, count(*) AS customers FROM placed GROUP BY week, band
),

bands AS (
    SELECT week, band, sum(customers) OVER (PARTITION BY band ORDER BY week) - customers AS earlier FROM arrivals
),

queues AS (
    SELECT week, band, sum(earlier) OVER (PARTITION BY week ORDER BY band) - earlier AS ahead FROM bands
)

SELECT placed.customer_id
FROM placed
INNER JOIN queues ON placed.week = queues.week AND placed.band = queues.band
WHERE queues.ahead < $size
