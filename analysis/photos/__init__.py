"""Photographs: reading them, finding their landmarks, and warps, averages and eigenfaces."""
