-- Excel's days from 1954 to 2064, or Unix time from 1973 in seconds or any thousandth of them.
CREATE MACRO counted_day(x, zone) AS CASE
    WHEN regexp_full_match(x, '[2-5]\d{4}([.,]\d+)?') THEN DATE '1899-12-30' + x[:5]::INTEGER
    WHEN regexp_full_match(x, '(1\d|[1-9])\d{8}(\d{3}){0,3}(\.\d+)?')
        THEN timezone(zone, to_timestamp(regexp_extract(x, '^(\d{9,10})(\d{3})*(\.|$)', 1)::BIGINT))::DATE
END
