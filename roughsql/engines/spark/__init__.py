"""Spark, through a classic session or Spark Connect. Imported only when a run needs it."""

from roughsql.engines.spark.engine import Spark
from roughsql.engines.spark.session import connect

__all__ = ["Spark", "connect"]
