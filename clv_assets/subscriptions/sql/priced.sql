-- Each row's billing interval in months, and its revenue a month.
WITH spelled AS (
    SELECT *, lower("interval") AS words, coalesce(interval_count, 1) * coalesce(
        try_cast(regexp_extract(words, '\d+') AS INTEGER),
        list_position(['one', 'two', 'three', 'four', 'five', 'six'], regexp_extract(words, '\b(one|two|three|four|five|six)\b')),
        1
    ) * CASE
        WHEN words IS NULL THEN 1
        WHEN regexp_matches(words, 'fortnight|bi-?week') THEN 14 / 30.4375
        WHEN regexp_matches(words, '(semi|half).?(annual|year)') THEN 6
        WHEN contains(words, 'quarter') THEN 3
        WHEN regexp_matches(words, 'year|annual') THEN 12
        WHEN contains(words, 'month') THEN 1
        WHEN contains(words, 'week') THEN 7 / 30.4375
        WHEN regexp_matches(words, 'day|daily') THEN 1 / 30.4375
    END AS months
    FROM given
)
SELECT
    * EXCLUDE (words, months, monthly_revenue),
    greatest(round(least(months, 120)), 1)::INTEGER AS billing_months,
    coalesce(monthly_revenue::DOUBLE, amount::DOUBLE * coalesce(quantity, 1) / nullif(months, 0)) AS monthly_revenue,
    CASE
        WHEN (months > 0 AND months <= 120) IS NOT TRUE THEN 'bad_interval'
        WHEN least(spelled.monthly_revenue, amount, quantity) < 0 THEN 'negative_revenue'
        WHEN tenure_months < 0 THEN 'negative_tenure'
        WHEN tenure_months > $longest_tenure THEN 'impossible_tenure'
        WHEN is_copy THEN 'duplicate_row'
    END AS reason
FROM spelled
