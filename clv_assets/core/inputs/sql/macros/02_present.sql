-- The text, unless it is one of the ways to write that there is none.
CREATE MACRO present(x) AS CASE
    WHEN lower(trimmed(x)) NOT IN ('null', '(null)', 'n/a', '#n/a', 'na', '<na>', 'nan', 'nat', 'none', '\n', '-', '--', '?')
    THEN trimmed(x)
END
