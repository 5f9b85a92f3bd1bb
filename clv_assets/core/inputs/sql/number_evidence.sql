-- What a column's numbers say about the decimal mark. `cells` has each shape, its rows and its first row.
WITH read AS (
    SELECT
        *,
        try_cast(marked_number(bare_number(cell), '.') AS DOUBLE) AS point,
        try_cast(marked_number(bare_number(cell), ',') AS DOUBLE) AS comma
    FROM cells
)
SELECT
    coalesce(sum(rows) FILTER (point IS NOT NULL AND comma IS NULL), 0) AS first_only,
    coalesce(sum(rows) FILTER (comma IS NOT NULL AND point IS NULL), 0) AS second_only,
    arg_min(example, first_row) FILTER (point IS NOT NULL AND comma IS NULL) AS first_example,
    arg_min(example, first_row) FILTER (comma IS NOT NULL AND point IS NULL) AS second_example,
    arg_min(example, first_row) FILTER (point <> comma) AS either_example,
    NULL AS sample,
    false AS year_may_be_first,
    list(DISTINCT currency_sign(cell)) FILTER (coalesce(point, comma) IS NOT NULL AND currency_sign(cell) IS NOT NULL)
        AS signs
FROM read
