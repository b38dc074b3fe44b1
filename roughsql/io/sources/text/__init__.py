"""Columns of text, from any source: what they hold, and the SQL that reads it.

`census` shows each column's cells to `kinds`, which decides a kind and a `Form` with the help of
`numbers` and `dates`. `field` turns a form into SQL.
"""
