-- Why a row is part of the file's layout and not of its data, or NULL.
CREATE MACRO layout_row(cells, header) AS CASE
    WHEN trimmed(replace(array_to_string(cells, ''), chr(26), '')) IS NULL THEN 'empty_row'
    WHEN list_transform(cells, lambda cell: lower(trimmed(cell))) = list_transform(header, lambda name: lower(name))
        THEN 'repeated_header'
    WHEN is_total(list_filter(cells, lambda cell: trimmed(cell) IS NOT NULL)[1])
        AND array_length(list_filter(cells, lambda cell: regexp_matches(cell, '\pL{2}|\d[-/.]\d+[-/.]\d\d(\d\d)?\b'))) = 1
        THEN 'totals_row'
END
