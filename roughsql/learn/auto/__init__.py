"""The default method: the few columns that decide the outcome on new rows."""
