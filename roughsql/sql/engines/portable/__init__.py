"""One engine for any database with a DB-API driver. To read, it needs only SELECT."""
