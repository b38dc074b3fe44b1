"""Learns scorecards, trees and segments from a sample, by GROUP BY and plain Python.

Every learner asks one question of the engine, again and again: for each of a few concepts, each
column and each code, what do the rows there add up to? That answer is a *tally*. It is made of
whole numbers, so it is the same in any row order and on any number of threads.
"""
