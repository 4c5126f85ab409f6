"""Generated faces: the demo cohort, the shapes of signs, and simulated patterns."""
