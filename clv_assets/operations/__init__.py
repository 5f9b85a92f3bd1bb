"""Running every day unattended: guards on the input, the record of published scores, triggers and alerts."""
