-- Spellings that can be read in one way only.
CREATE MACRO spelled_day(words) AS CASE
    WHEN regexp_full_match(words, '\d{4}-\d\d?-\d\d?') THEN try_strptime(words, '%Y-%m-%d')
    WHEN regexp_full_match(words, '(19|20)\d{6}(-0+|[t-]?\d{6}z?)?') THEN try_strptime(words[:8], '%Y%m%d')
    WHEN regexp_full_match(words, '\d{4}-\d\d') THEN try_strptime(words, '%Y-%m')
    WHEN regexp_full_match(words, '[a-z]{3}-\d{4}') THEN try_strptime(words, '%b-%Y')
    WHEN regexp_matches(words, '[a-z]')
        THEN try_strptime(words, ['%d-%b-%y', '%b-%d-%y', '%d-%b-%Y', '%b-%d-%Y', '%Y-%b-%d'])
END::DATE
