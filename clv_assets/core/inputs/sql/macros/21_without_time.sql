CREATE MACRO without_time(x) AS trimmed(regexp_replace(
    x,
    '(?i)(t|[\pZ,]+(at )?)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?(\pZ*[ap]\.?m\.?)?(\pZ*(z|[a-z]{3,4})\b)?(\pZ*[+-]\d\d?:?(\d\d)?)?( \(.*\))?',
    ''
))
