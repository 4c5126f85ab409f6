"""How one face deforms into another: heatmaps and caricatures."""
