-- Of each kind of signal, those that most customers had shown before $observation_end.
WITH reach AS (
    SELECT kind, name, count(DISTINCT customer_id) AS customers
    FROM signals
    WHERE day < $observation_end
    GROUP BY kind, name
),

ranked AS (
    SELECT kind, name, row_number() OVER (PARTITION BY kind ORDER BY customers DESC, name) AS place
    FROM reach
)

SELECT kind, name
FROM ranked
WHERE place <= $most
ORDER BY kind, name
