-- The last twelve whole months with both spend and true new customers: what each channel spent, and how many it won.
WITH span AS (
    SELECT
        least(date_trunc('month', max(month)) + INTERVAL 1 MONTH, date_trunc('month', $as_of::DATE)) AS until,
        greatest(
            until - INTERVAL 12 MONTH,
            date_trunc('month', min(month)),
            (SELECT date_trunc('month', max(joined)) + INTERVAL 1 MONTH FROM customer_values WHERE NOT is_new)
        ) AS since
    FROM spend
    WHERE month < date_trunc('month', $as_of::DATE)
),

spent AS (
    SELECT channel, sum(amount)::DOUBLE AS spend FROM spend, span WHERE month >= since AND month < until GROUP BY ALL
),

won AS (
    SELECT channel, count(DISTINCT customer_id) AS won
    FROM customer_values, span
    WHERE joined >= since AND joined < until
    GROUP BY ALL
)

SELECT channel, spend, coalesce(won, 0) AS won FROM spent FULL JOIN won USING (channel) ORDER BY channel
