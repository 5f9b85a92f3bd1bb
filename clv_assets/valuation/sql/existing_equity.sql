-- The existing base by business, cohort, segment and channel. In the last three, one who buys and subscribes counts once.
WITH people AS (
    SELECT customer_id, min(cohort) FILTER (cohort <> $unknown) AS cohort, min(channel) AS channel, sum(clv) AS clv
    FROM customer_values
    WHERE active
    GROUP BY customer_id
),

levels AS (
    SELECT unnest(['cohort', 'segment', 'channel']) AS dimension, unnest([cohort, rfm_segment, channel]) AS level, clv
    FROM people
    LEFT JOIN segments USING (customer_id)
    UNION ALL
    SELECT 'business', business, clv FROM customer_values WHERE active
)

SELECT dimension, coalesce(level, $unknown) AS level, 'existing' AS component, count(*) AS customers, sum(clv) AS value
FROM levels
GROUP BY ALL
ORDER BY ALL
