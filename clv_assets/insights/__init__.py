"""Who the customers are: their profile, segments and engagement, and what goes with staying."""
