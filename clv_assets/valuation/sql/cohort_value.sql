-- Customers from before the log appear only under their own cohort, since they would flatter every other group.
WITH members AS (
    SELECT 'cohort' AS dimension, cohort AS level, * FROM windows WHERE cohort <> $unknown
    UNION ALL BY NAME
    SELECT 'all' AS dimension, 'all' AS level, * FROM windows WHERE is_new
    UNION ALL BY NAME
    SELECT 'channel' AS dimension, channel AS level, * FROM windows WHERE is_new AND channel <> $unknown
    UNION ALL BY NAME
    SELECT * FROM windows JOIN first_orders USING (business, customer_id) WHERE is_new
)

SELECT
    business,
    dimension,
    level,
    days,
    count(*) AS customers,
    bool_and(is_new) AS is_new,
    count(*) FILTER (ended) AS customers_observed,
    avg(so_far) FILTER (ended) AS actual_revenue,
    avg(forecast) AS forecast_revenue,
    stddev_samp(forecast) / sqrt(count(*)) AS std_error,
    avg(came_back::INT) FILTER (ended) AS second_order_rate,
    least(greatest(avg(p_came_back), 0), 1) AS forecast_second_order_rate
FROM members
GROUP BY business, dimension, level, days
QUALIFY dimension = 'cohort'
    OR row_number() OVER (PARTITION BY business, dimension, days ORDER BY customers DESC, level) <= $most_levels
ORDER BY business, dimension, level, days
