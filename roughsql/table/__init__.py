"""From a source to a decision table: column kinds, identifiers, bins, integer codes, samples."""
