"""The stored format: a model as plain tables, and back. See docs/stored-tables.md.

Every later release must read what this one writes. Reading goes by name, so columns and tables may
be added under the same version, if they are left out of the checksum. Any other change needs a new
version, and a reader for the old.
"""
