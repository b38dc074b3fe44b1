"""The lake: files on servers, and Delta and Iceberg tables."""
