"""Equivalence classes: what is positive, and what a vote gets right, under a set of columns.

A *granule* is the rows that agree on a set of columns. It is *pure* if they have one label, and
else *mixed*. The *positive* rows are those of the pure granules, and the *boundary* is the rest.
A *cell* is a granule's rows of one label, and its *votes* are the rows of its largest cell.
"""
