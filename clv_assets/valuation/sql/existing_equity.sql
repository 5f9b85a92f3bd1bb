-- The existing base by business, cohort, segment and channel. In the last three, one who buys and subscribes counts once.
WITH valued AS (
    -- Beside a business with amounts, one without them is left out, and not shown as worth nothing.
    FROM customer_values WHERE active AND (clv IS NOT NULL OR (SELECT count(clv) = 0 FROM customer_values))
),

people AS (
    SELECT customer_id, min(cohort) FILTER (cohort <> $unknown) AS cohort, min(channel) AS channel, sum(clv) AS clv
    FROM valued
    GROUP BY customer_id
),

levels AS (
    SELECT unnest(['cohort', 'segment', 'channel']) AS dimension, unnest([cohort, rfm_segment, channel]) AS level, clv
    FROM people
    LEFT JOIN segments USING (customer_id)
    UNION ALL
    SELECT 'business', business, clv FROM valued
)

SELECT dimension, coalesce(level, $unknown) AS level, 'existing' AS component, count(*) AS customers, sum(clv) AS value
FROM levels
GROUP BY ALL
ORDER BY ALL
