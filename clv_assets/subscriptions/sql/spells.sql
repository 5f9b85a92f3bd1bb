-- One row for each unbroken stay of a customer, as known on a date. Plan changes and concurrent plans are merged.
WITH known AS (
    SELECT
        *,
        CASE WHEN end_date < $as_of THEN end_date END AS ended,
        CASE WHEN end_date >= $as_of AND notice_date < $as_of THEN end_date END AS will_end,
        row_number() OVER (PARTITION BY customer_id ORDER BY start_date, contract_number, monthly_revenue) AS position
    FROM contracts
    WHERE start_date < $as_of
), opened AS (
    SELECT *, start_date > $grace_days + max(coalesce(ended, $as_of)) OVER (
        PARTITION BY customer_id ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS is_return
    FROM known
), numbered AS (
    SELECT *, count(*) FILTER (is_return) OVER (PARTITION BY customer_id ORDER BY position) AS spell FROM opened
), ranked AS (
    -- The plans that last longest say what the customer pays.
    SELECT *, coalesce(ended, will_end) IS NOT DISTINCT FROM first(coalesce(ended, will_end)) OVER (
        PARTITION BY customer_id, spell ORDER BY coalesce(ended, will_end) DESC NULLS FIRST
    ) AS is_current
    FROM numbered
), merged AS (
    SELECT
        customer_id,
        spell = max(spell) OVER (PARTITION BY customer_id) AS is_latest,
        min(start_date) AS start_date,
        min(observed_from) AS observed_from,
        arg_min(start_known, position) AS start_known,
        arg_min(billing_months, position) AS first_billing_months,
        sum(monthly_revenue::DECIMAL(38, 10)) FILTER (is_current)::DOUBLE AS monthly_revenue,
        arg_max(
            {'end_date': ended, 'will_end': will_end, 'gave_notice': coalesce(notice_date < ended, false),
             'billing_months': billing_months, 'renews_from': renews_from, 'contract_number': contract_number},
            (coalesce(monthly_revenue, 0), position)
        ) FILTER (is_current) AS main
    FROM ranked
    GROUP BY customer_id, spell
)
SELECT * EXCLUDE (main), main.* FROM merged ORDER BY customer_id, start_date
