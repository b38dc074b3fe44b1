"""The scorecard as a model: its rules and points, and the SQL that adds them up."""
