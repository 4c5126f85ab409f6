"""Shape statistics on plain arrays."""
