-- One row for each day on which a customer got back more than they paid, with how much of that lowers their
-- earlier purchases. Every window looks only backwards, so no later row can change the past.
WITH first_purchases AS (
    SELECT customer_id, min(day) AS first_day, min_by(amount, day) AS first_amount
    FROM customer_days
    WHERE coalesce(amount >= 0, TRUE) AND customer_id IN (SELECT customer_id FROM customer_days WHERE amount < 0)
    GROUP BY customer_id
),

ledger AS (
    SELECT
        d.customer_id,
        d.day,
        d.amount,
        -- A refund of exactly the first purchase, and of no other, undoes that one. Any other lowers repeats first.
        CASE
            WHEN f.first_day IS NULL OR d.day <= f.first_day THEN 0
            WHEN
                d.amount = -f.first_amount
                AND sum(CASE WHEN d.day > f.first_day AND abs(d.amount) = f.first_amount THEN 1 ELSE 0 END)
                OVER (PARTITION BY d.customer_id ORDER BY d.day) = 1
                THEN 0
            ELSE d.amount
        END AS repeat_amount
    FROM customer_days AS d
    LEFT JOIN first_purchases AS f ON d.customer_id = f.customer_id
    WHERE d.day < $as_of AND (f.customer_id IS NOT NULL OR d.amount < 0)
),

balances AS (
    SELECT
        customer_id,
        day,
        amount,
        repeat_amount,
        sum(amount) OVER (PARTITION BY customer_id ORDER BY day) AS balance,
        sum(repeat_amount) OVER (PARTITION BY customer_id ORDER BY day) AS repeat_balance
    FROM ledger
),

-- A balance below its lowest point so far, and below zero, is money that no purchase accounts for.
lows AS (
    SELECT
        *,
        least(0, coalesce(min(balance) OVER earlier, 0)) AS low,
        least(0, coalesce(min(repeat_balance) OVER earlier, 0)) AS repeat_low
    FROM balances
    WINDOW earlier AS (PARTITION BY customer_id ORDER BY day ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
)

SELECT
    customer_id,
    day,
    amount,
    CAST(amount - least(0, balance - low) AS DECIMAL(28, 4)) AS matched_amount,
    CAST(repeat_amount - least(0, repeat_balance - repeat_low) AS DECIMAL(28, 4)) AS repeat_amount
FROM lows
WHERE amount < 0
