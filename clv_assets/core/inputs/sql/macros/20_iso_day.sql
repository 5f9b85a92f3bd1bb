CREATE MACRO iso_day(x) AS CASE
    WHEN strlen(x) = 10 AND x >= '1900' AND x LIKE '____-%' THEN try_cast(x AS DATE)
    WHEN x LIKE '____-__-__ __:%' OR x LIKE '____-__-__T__:%' THEN try_cast(x[:10] AS DATE)
END
