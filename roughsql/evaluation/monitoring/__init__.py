"""A stored model against new rows: have its columns, its rules or its quality moved?

The rows stay in their engine. One GROUP BY counts the columns, one the rules, and two the quality.
"""
