-- The RFM table with how regularly each customer buys. Rounding makes the sum independent of the order of rows.
WITH gaps AS (
    SELECT customer_id, date_diff('day', lag(day) OVER (PARTITION BY customer_id ORDER BY day), day) AS gap_days
    FROM purchases
    WHERE day < $as_of
),

sums AS (
    SELECT customer_id, sum(CAST(ln(gap_days) AS DECIMAL(18, 12))) AS log_gap_sum
    FROM gaps
    WHERE gap_days IS NOT NULL
    GROUP BY customer_id
)

SELECT rfm.*, CAST(coalesce(sums.log_gap_sum, 0) AS DOUBLE) AS log_gap_sum
FROM rfm
LEFT JOIN sums ON rfm.customer_id = sums.customer_id
