-- Hours and minutes, which survive a trip through a spreadsheet where seconds may not, or the whole of a Unix time.
CREATE MACRO time_of_day(x) AS coalesce(ltrim(regexp_extract(x, '\d\d?:\d\d|^\d{9,}'), '0:'), '')
