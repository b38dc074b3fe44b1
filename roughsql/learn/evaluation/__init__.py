"""How models do on rows that they have not seen."""
