"""The relations of `--relation`, which SQL works out row by row.

Under tolerance and dominance the rows fall into no classes. Each row has its own *related* rows,
and is positive when none of those *contradicts* its label.
"""
