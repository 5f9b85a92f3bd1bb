-- The accepted rows as contracts.
WITH accepted AS (
    SELECT * FROM dated WHERE reason IS NULL
), whole AS (
    SELECT
        min(paid_from) AS first_day,
        count(*) / count(DISTINCT paid_from) AS starts_a_day,
        -- Where most running contracts have an end date and nothing says why, those are the ends of their terms.
        count(*) FILTER (state IS NULL AND ends >= $export_day)
            > count(*) FILTER (coalesce(ends >= $export_day, true)) / 2 AS has_terms
    FROM accepted
), first_day AS (
    -- A crowd on the first day is everyone who was there when the system began.
    SELECT count(*) >= greatest(20, 10 * any_value(starts_a_day)) AS is_crowded FROM accepted, whole WHERE paid_from = first_day
)
SELECT
    contract_number,
    customer_id,
    paid_from AS start_date,
    CASE
        WHEN ends < $export_day THEN ends
        WHEN state IS NULL AND (has_terms OR ends > $export_day::DATE + 366) THEN NULL
        WHEN state <> 'active' AND recorded_end IS NULL THEN greatest($export_day::DATE - 1, paid_from)
        ELSE ends
    END AS end_date,
    coalesce(canceled_at, CASE WHEN ends >= $export_day THEN $export_day::DATE - 1 END) AS notice_date,
    -- A change of plan within one subscription moves its renewal day.
    greatest(
        paid_from,
        (period_start - to_months((date_sub('month', paid_from, period_start) // billing_months * billing_months)::INTEGER))::DATE
    ) AS renews_from,
    paid_from AS observed_from,
    NOT (is_crowded AND paid_from = first_day) AS start_known,
    billing_months,
    monthly_revenue
FROM accepted, whole, first_day
