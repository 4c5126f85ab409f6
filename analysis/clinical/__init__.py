"""Faces in clinical words: measurements, references, signs and sentences."""
