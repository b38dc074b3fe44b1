"""A stored model against new rows: is the outcome as predicted, and has anything moved?

The rows stay in their engine. One GROUP BY counts the columns, one the rules, and two the quality.
"""
