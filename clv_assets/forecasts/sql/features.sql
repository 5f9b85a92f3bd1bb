-- What was known of each customer before $observation_end: their RFM row, and how active they had been lately.
-- Weights are whole numbers, so that their sums do not depend on the order of rows.
WITH aged AS (
    SELECT customer_id, amount, date_diff('day', day, $observation_end) - 1 AS days_ago
    FROM purchases
    WHERE day < $observation_end
),

weighted AS (
    SELECT
        customer_id,
        amount,
        CAST(floor(days_ago / 30.4375) AS INTEGER) AS months_ago,
        CAST(floor(1e6 * exp(days_ago / -30e0)) AS INTEGER) AS month_weight,
        CAST(floor(1e6 * exp(days_ago / -90e0)) AS INTEGER) AS quarter_weight,
        CAST(floor(1e6 * exp(days_ago / -365e0)) AS INTEGER) AS year_weight
    FROM aged
),

activity AS (
    SELECT
        customer_id,
        CAST(sum(month_weight) AS DOUBLE) / 1e6 AS purchases_month,
        CAST(sum(quarter_weight) AS DOUBLE) / 1e6 AS purchases_quarter,
        CAST(sum(year_weight) AS DOUBLE) / 1e6 AS purchases_year,
        CAST(sum(CAST(amount AS DECIMAL(24, 4)) * quarter_weight) AS DOUBLE) / 1e6 AS revenue_quarter,
        -- Bit n is set by a purchase between n and n + 1 months ago.
        bit_or(CASE WHEN months_ago < 24 THEN 1 << least(months_ago, 23) ELSE 0 END) AS active_months
    FROM weighted
    GROUP BY customer_id
)

SELECT *
FROM rfm
INNER JOIN activity USING (customer_id)
