"""The methods that prove their reduct best, and the list of all reducts."""
