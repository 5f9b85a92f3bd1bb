-- The day after the last thing that happened. Ends that thin out once nobody starts any more were only scheduled.
WITH seen AS (
    SELECT max(day) AS last_event
    FROM (SELECT unnest([start_date, canceled_at, period_start]) AS day FROM dated)
    WHERE day < $today
), ends AS (
    SELECT
        last_event,
        max(recorded_end) AS last_end,
        count(*) FILTER (recorded_end - last_event BETWEEN -89 AND 0) AS before,
        count(*) FILTER (recorded_end - last_event BETWEEN 1 AND 90) AS after
    FROM seen LEFT JOIN dated ON recorded_end < $today
    GROUP BY last_event
)
SELECT 1 + CASE
    WHEN before >= 20 AND after / least(last_end - last_event, 90) < before / 90 / 3 THEN last_event
    ELSE greatest(last_event, last_end)
END AS day
FROM ends
