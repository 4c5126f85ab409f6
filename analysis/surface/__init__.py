"""Curvature and geodesic paths on measured surfaces, after Abbas, Hicks, Marshall, Zhurov and Richmond."""
