"""The methods that choose columns."""
