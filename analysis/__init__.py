"""Faceatlas as a library: from landmark files to an atlas of facial shape."""
