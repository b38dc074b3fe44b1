"""A set of minimal decision rules, which may overlap."""
