-- What a column's dates say about the order of day and month. `cells` has each value, its rows and its first row.
WITH read AS (
    SELECT *, ordered_day(words, 'day') AS day_first, ordered_day(words, 'month') AS month_first
    FROM (SELECT *, date_words(cell) AS words FROM cells)
)
SELECT
    coalesce(sum(rows) FILTER (day_first IS NOT NULL AND month_first IS NULL), 0) AS first_only,
    coalesce(sum(rows) FILTER (month_first IS NOT NULL AND day_first IS NULL), 0) AS second_only,
    arg_min(example, first_row) FILTER (day_first IS NOT NULL AND month_first IS NULL) AS first_example,
    arg_min(example, first_row) FILTER (month_first IS NOT NULL AND day_first IS NULL) AS second_example,
    arg_min(example, first_row) FILTER (day_first <> month_first) AS either_example,
    arg_min(regexp_replace(example, '^row \d+: ', ''), first_row) FILTER (regexp_matches(cell, '\d')) AS sample,
    -- In 24-03-15 the year could be first. A log has fewer years than days of the month.
    count(DISTINCT words[:2]) FILTER (short) < count(DISTINCT words[-2:]) FILTER (short) AS year_may_be_first,
    []::VARCHAR[] AS signs
FROM (SELECT *, regexp_full_match(words, '\d\d-(0\d|1[012])-([012]\d|3[01])') AS short FROM read)
