-- One reason for each row that was not accepted. Below the data, exports add sums and a line about themselves.
WITH named AS (
    SELECT
        file,
        row_number,
        CASE
            WHEN layout IS NOT NULL AND (broken IS NULL OR array_length(filled) > 0) THEN layout
            WHEN marks.reason NOT LIKE 'missing_%' THEN marks.reason
            WHEN trim(broken) IN ('', '[', ']') THEN 'empty_row'
            WHEN filled[1] LIKE '# %' THEN 'note_row'
            WHEN row_number > last_row AND array_length(filled) = 1 AND regexp_matches(filled[1], '\pL.* | .*\pL') THEN 'note_row'
            WHEN row_number > last_row AND NOT has_id AND coalesce(fault, marks.reason) LIKE 'missing_%' AND array_length(filled) > 0 THEN 'totals_row'
            WHEN row_number > last_row AND regexp_matches(filled[1], '(?i)^\s*(grand )?total') THEN 'totals_row'
            ELSE coalesce(fault, marks.reason)
        END AS reason,
        CASE WHEN marks.reason IS NOT NULL THEN marks.amount WHEN broken IS NULL THEN as_read.amount END AS amount,
        has_id OR broken IS NOT NULL AS has_id,
        CASE WHEN broken IS NULL THEN "values" ELSE to_json(map(['row'], [broken]))::VARCHAR END AS "values"
    FROM as_read LEFT JOIN marks USING (file, row_number) LEFT JOIN last_rows USING (file)
)
SELECT
    file, row_number, reason, "values",
    CASE WHEN reason <> 'totals_row' THEN amount END AS amount,
    -- Anonymous rows and the file's layout do not count towards the limit on unreadable ones.
    has_id AND reason NOT IN ('empty_row', 'totals_row', 'note_row', 'repeated_header') AS counts
FROM named
