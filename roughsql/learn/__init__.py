"""Learns scorecards, trees and segments from a sample, by GROUP BY and plain Python.

Every learner asks the engine one question, again and again: for a few groups of rows, what do the
rows with each code of each column add up to? The answer is a `Histogram`. It is made of whole
numbers, so it is the same in any row order and on any number of threads.
"""
