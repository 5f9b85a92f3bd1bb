"""The page that gathers the sections of all domains."""
