"""The parts of a `Document` that several results share."""
