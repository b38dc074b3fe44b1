"""From a decision table to a model."""
