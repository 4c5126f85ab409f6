"""The quality check: finds faulty placements before any statistics, and repairs them on request."""
