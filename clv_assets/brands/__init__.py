"""Brand switching: who is leaving a brand, and what that puts at risk."""
