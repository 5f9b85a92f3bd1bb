-- Each time that a customer reached so many months of shopping without the brand, and what they did next.
SELECT
    periods_without_target AS months_without_brand,
    count(*) AS labelled,
    count(next_target_period) AS came_back,
    count(CASE WHEN period + $follow_up <= $now THEN 1 END) AS followed_3m,
    count(CASE WHEN period + $follow_up <= $now AND next_target_period <= period + $follow_up THEN 1 END) AS came_back_3m
FROM panel
WHERE observed AND periods_without_target BETWEEN 1 AND $longest
GROUP BY periods_without_target
