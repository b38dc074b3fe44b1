"""Spark, classic or through Spark Connect. Only `dialect` can be imported without PySpark."""
