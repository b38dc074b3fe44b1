"""The methods that compare raw numbers by their distance."""
