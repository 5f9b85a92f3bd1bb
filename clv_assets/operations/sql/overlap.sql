-- Of the last release's sampled rows that fall in this input's period, how many are in it?
WITH comparable AS (
    SELECT DISTINCT s.customer_id, s.day
    FROM sampled AS s
    CROSS JOIN (SELECT min(day) AS first_day, max(day) AS last_day FROM given) AS span
    WHERE coalesce(s.day BETWEEN span.first_day AND span.last_day, TRUE)
),

found AS (
    SELECT DISTINCT c.customer_id, c.day
    FROM given AS g
    INNER JOIN comparable AS c ON g.customer_id = c.customer_id AND coalesce(g.day = c.day, TRUE)
)

SELECT (SELECT count(*) FROM comparable) AS comparable, (SELECT count(*) FROM found) AS found
