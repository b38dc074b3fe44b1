"""Results, and how they look in a terminal, in a notebook and as JSON."""
