"""From landmark files or a study folder to a checked cohort. Start with `source.load_cohort`."""
