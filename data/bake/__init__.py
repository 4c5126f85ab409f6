"""Bakes data/template.npz from the MakeHuman assets in the anny wheel: python -m data.bake WHEEL."""
