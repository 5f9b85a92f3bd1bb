CASE
    WHEN category_days = 0 THEN 7
    ELSE CASE WHEN other_days = 0 THEN 1 WHEN target_days > 0 THEN 2 ELSE 3 END
        + CASE WHEN competing_days > 0 THEN 3 ELSE 0 END
END
