"""From forecasts to decisions: cohorts, customer equity, the value of the firm, channels and offers."""
