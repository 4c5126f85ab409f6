"""Telling groups apart: cross-validated discriminant analysis, and where on the face they differ."""
