-- What a purchase model reads, for the sampled customers of cohorts from $first_cohort on, as known before $before.
SELECT
    count(*) - 1 AS frequency,
    max(day) - min(day) AS recency_days,
    $before - min(day) - 1 AS age_days
FROM sample
WHERE cohort >= $first_cohort AND day < $before
GROUP BY cohort, place
ORDER BY cohort, place
