"""Finding a returning patient or a duplicate within a study, and what changed between two visits."""
