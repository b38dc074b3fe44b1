"""What is positive under a set of columns, when rows within a distance δ count as alike.

A *point* is the rows that share their scaled values and their label. Two are *neighbours* if their
squared distance is at most the *cutoff*. A point's *rivals* are the points of other labels.
"""
