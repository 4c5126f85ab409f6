"""A cohort analysed: its shape space, its clusters and the faces that stand for them."""
