CREATE MACRO ordered_day(words, first) AS CASE
    WHEN NOT regexp_full_match(words, '\d\d?-\d\d?-(\d\d|\d{4})') THEN NULL
    WHEN first = 'day' THEN try_strptime(words, ['%d-%m-%y', '%d-%m-%Y'])
    WHEN first = 'month' THEN try_strptime(words, ['%m-%d-%y', '%m-%d-%Y'])
END::DATE
