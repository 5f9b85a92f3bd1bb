-- The payments of convincing runs, and of the short runs that belong with them.
WITH spans AS (
    SELECT
        customer_id, amount, run_start, interval_days, run_length,
        max(day) AS run_end,
        min(day) FILTER (position = payments) AS recognised_on,
        count(*) OVER (PARTITION BY customer_id, amount) AS runs_of_amount,
        count(*) OVER (PARTITION BY customer_id) AS runs_of_customer,
        run_start = min(run_start) OVER (PARTITION BY customer_id, amount) AS is_first
    FROM runs LEFT JOIN intervals USING (interval_days)
    GROUP BY customer_id, amount, run_start, interval_days, run_length
), convincing AS (
    SELECT spans.*, shortest, longest FROM spans JOIN intervals USING (interval_days) WHERE recognised_on IS NOT NULL
), prices AS (
    SELECT amount, interval_days, longest FROM convincing
    GROUP BY ALL HAVING count(DISTINCT customer_id) >= $fewest_payers
), plan_prices AS (
    -- Prices that hardly anybody pays except on a plan. There the first payment is enough.
    SELECT amount, prices.interval_days
    FROM prices JOIN spans USING (amount)
    WHERE is_first AND run_start + longest::INTEGER < $as_of
    GROUP BY ALL
    HAVING count(*) FILTER (spans.interval_days = prices.interval_days)
        >= greatest(0.7 * count(*), 0.9 * count(*) FILTER (run_length > 1 OR runs_of_amount > 1))
), only_plan AS (
    -- So it is at any price, where the business sells hardly anything else.
    SELECT intervals.interval_days
    FROM intervals, spans
    WHERE is_first AND run_start + longest::INTEGER < $as_of
    GROUP BY ALL HAVING count(*) FILTER (spans.interval_days = intervals.interval_days) >= 0.85 * count(*)
), chosen AS (
    SELECT customer_id, amount, run_start, interval_days, recognised_on FROM convincing
    UNION ALL
    SELECT customer_id, amount, run_start, plan_prices.interval_days, run_start
    FROM spans JOIN plan_prices USING (amount)
    WHERE is_first AND coalesce(spans.interval_days, plan_prices.interval_days) = plan_prices.interval_days
        AND (runs_of_amount = 1 OR recognised_on IS NOT NULL)
    UNION ALL
    SELECT customer_id, amount, run_start, only_plan.interval_days, run_start
    FROM spans, only_plan
    WHERE is_first AND coalesce(spans.interval_days, only_plan.interval_days) = only_plan.interval_days
        AND (runs_of_customer = 1 OR recognised_on IS NOT NULL)
    UNION ALL
    -- The same amount after a skipped or late payment, and another amount on the due day: a new or introductory price.
    SELECT short.customer_id, short.amount, short.run_start, long.interval_days, long.recognised_on
    FROM spans AS short JOIN convincing AS long USING (customer_id)
    WHERE coalesce(short.interval_days, long.interval_days) = long.interval_days
        AND short.amount BETWEEN long.amount / 3 AND long.amount * 3
        AND greatest(date_diff('day', long.run_end, short.run_start), date_diff('day', short.run_end, long.run_start))
            BETWEEN shortest AND longest * CASE WHEN short.amount = long.amount THEN 2 ELSE 1 END
        -- A lone gift a month before signing up is not an introductory price.
        AND (short.run_start > long.run_end OR short.run_length > 1 OR short.amount = long.amount)
)
SELECT
    customer_id, day, amount,
    min(chosen.interval_days) AS interval_days,
    run_start,
    run_start > (SELECT min(day) FROM runs) + min(chosen.interval_days)::INTEGER AS start_known,
    greatest(day, min(recognised_on)) AS known_on
FROM runs JOIN chosen USING (customer_id, amount, run_start)
GROUP BY customer_id, day, amount, run_start
