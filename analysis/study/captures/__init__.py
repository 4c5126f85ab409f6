"""Scans and photographs in a study: finding them, marking them, storing them and correcting them."""
