"""MySQL, through the portable engine."""
