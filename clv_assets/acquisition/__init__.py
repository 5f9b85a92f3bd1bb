"""From prospects to customers: who converts, what they are worth, and where the others drop off."""
