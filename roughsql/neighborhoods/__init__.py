"""What is positive under a set of columns, when rows within a distance δ count as alike."""
