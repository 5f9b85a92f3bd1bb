-- Each run of recurring payments as a contract, as it could be known on a date.
WITH paid AS (
    SELECT
        *,
        CASE WHEN interval_days >= 30 THEN round(interval_days / 30.4375)::INTEGER ELSE 0 END AS months,
        to_months(months) + to_days(CASE WHEN months = 0 THEN interval_days::INTEGER ELSE 0 END) AS step,
        -- Whoever paid on the 28th of February may be due on the 31st of March.
        CASE WHEN months > 0 AND day = last_day(day) THEN last_day(day + step) ELSE (day + step)::DATE END AS due,
        lead(day) OVER (PARTITION BY customer_id, amount, run_start ORDER BY day) - due AS days_late
    FROM payments
    WHERE known_on < $as_of
), runs AS (
    SELECT
        customer_id, amount, run_start, interval_days, months, start_known,
        max(day) AS last_paid,
        max(due) AS due,
        (run_start + step * count(*))::DATE AS scheduled,
        min(known_on) AS known_on,
        count(*) > 3 AND (max(day) - run_start) / (count(*) - 1) < 28.5 AS is_four_weekly
    FROM paid
    GROUP BY customer_id, amount, run_start, interval_days, months, start_known, step
), judged AS (
    -- A payer has left once they are later than payers ever are here.
    SELECT *, due + (SELECT greatest(quantile_disc(days_late, 0.995), 0)::INTEGER FROM paid) < $as_of OR EXISTS (
        FROM runs AS next
        WHERE next.customer_id = runs.customer_id AND next.run_start > runs.last_paid + 5 AND next.run_start >= runs.due - 5
    ) AS is_over
    FROM runs
)
SELECT
    customer_id,
    run_start AS start_date,
    -- Payments wander round their due day, but a plan ends at a renewal.
    CASE WHEN is_over THEN least(CASE WHEN abs(scheduled - due) <= 8 THEN scheduled ELSE due END, $as_of::DATE - 1) END
        AS end_date,
    NULL::DATE AS notice_date,
    run_start AS renews_from,
    (run_start + to_months(round((known_on - run_start) / 30.4375)::INTEGER))::DATE AS observed_from,
    start_known,
    greatest(months, 1) AS billing_months,
    amount::DOUBLE * CASE
        WHEN months = 0 THEN 30.4375 / interval_days
        WHEN is_four_weekly THEN 30.4375 / 28
        ELSE 1 / months
    END AS monthly_revenue,
    NULL::BIGINT AS contract_number
FROM judged
