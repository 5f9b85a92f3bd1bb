-- The day in `zone` of a time that has an offset. Any other stays as written.
CREATE MACRO day_in_zone(day, x, zone) AS coalesce(
    [regexp_extract(
        lower(x),
        '(\d\d?):(\d\d)(?::\d\d(?:[.,]\d+)?)?\pZ*([ap]m)?\pZ*(?:(?:utc|gmt)?([+-])(\d\d?):?(\d\d)?|z\b|utc|gmt)',
        ['hour', 'minute', 'half', 'sign', 'hours', 'minutes']
    )].list_transform(lambda t: timezone(zone, timezone('UTC', day + to_minutes(
        60 * (try_cast(t.hour AS INT) % if(t.half = '', 25, 12) + if(t.half = 'pm', 12, 0)) + try_cast(t.minute AS INT)
        - if(t.sign = '-', -1, 1) * (60 * ('0' || t.hours)::INT + ('0' || t.minutes)::INT)
    )))::DATE)[1],
    day
)
