-- When each subscription was first paid for and when it ended, from its dates and its billing system's status.
WITH stated AS (
    SELECT *, regexp_replace(lower(status), '[^a-z]', '', 'g') AS word, CASE
        WHEN word IN ('trialing', 'trial', 'intrial', 'incomplete', 'incompleteexpired', 'future', 'pending') THEN 'unpaid yet'
        WHEN word IN ('active', 'pastdue', 'overdue', 'live', 'current', 'subscribed') THEN 'active'
        WHEN word IN ('nonrenewing', 'pendingcancel', 'pendingcancellation') THEN 'active'
        WHEN word IN ('unpaid', 'paused', 'onhold', 'suspended') THEN 'stopped paying'
        WHEN word IN ('canceled', 'cancelled', 'expired', 'ended', 'churned', 'inactive', 'terminated', 'lapsed') THEN 'left'
        WHEN word IS NOT NULL THEN 'unknown'
        WHEN churned THEN 'left'
        WHEN NOT churned THEN 'active'
    END AS state
    FROM priced
), ended AS (
    SELECT
        *,
        greatest(start_date, trial_end) AS paid_from,
        state = 'active' AND (
            coalesce(cancel_at_period_end, canceled_at IS NOT NULL) OR regexp_matches(word, 'nonrenewing|cancel')
        ) AS is_leaving,
        CASE
            -- Otherwise an active row's end date is only the end of its term.
            WHEN state = 'active' THEN CASE WHEN is_leaving THEN coalesce(end_date, period_end) END
            WHEN state = 'stopped paying' THEN coalesce(end_date, period_start, canceled_at)
            -- The day of a request to cancel is not the end, if the paid period was to run out first.
            ELSE coalesce(
                end_date, CASE WHEN cancel_at_period_end THEN period_end END, canceled_at,
                CASE WHEN state = 'left' THEN period_end END
            )
        END AS ends
    FROM stated
)
SELECT
    * REPLACE (coalesce(reason, CASE
        WHEN state = 'unknown' THEN 'bad_status'
        WHEN ends < start_date THEN 'negative_tenure'
        WHEN state = 'unpaid yet' OR ends <= trial_end OR amount = 0 THEN 'never_paid'
        WHEN state IN ('left', 'stopped paying') AND ends IS NULL THEN 'missing_end_date'
        WHEN start_date < $earliest THEN 'impossible_tenure'
    END) AS reason),
    -- An end that is sure to have passed when the export was made, or at least was written down as an end.
    CASE WHEN state IS DISTINCT FROM 'active' THEN end_date END AS recorded_end
FROM ended
