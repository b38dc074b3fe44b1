"""Finds the columns in which the table has categories that its sample lacks.

The census asks, so a table with no such column is scanned no further.
"""

from collections.abc import Iterable

from roughsql.learn.census import Census
from roughsql.learn.sample import Sample
from roughsql.table.concepts.condition import Concept, Condition

MOST_ASKED = 1000
"""A sample with more categories is sure to lack some, and their list would swell the census."""


def outside_the_sample(sample: Sample, columns: Iterable[int]) -> list[Concept]:
    """For the census to count: the rows whose category the sample lacks, in each column."""
    axes = [sample.axes[column] for column in columns if sample.is_sampled]
    asked = [axis for axis in axes if not axis.ordered and len(axis.categories) <= MOST_ASKED]
    return [(Condition.other_than(axis.name, axis.categories),) for axis in asked]


def lacking(census: Census, asked: Iterable[Concept]) -> set[str]:
    """The columns of which the sample isn't known to have every category."""
    sample = census.sample
    complete = {concept[0].column for concept in asked if not census.of[concept].weight}
    return {axis.name for axis in sample.axes if sample.is_sampled} - complete
