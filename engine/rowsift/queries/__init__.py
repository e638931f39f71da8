"""Queries over whole tables, in DuckDB's SQL."""

from rowsift.queries.columns import columns_used
from rowsift.queries.running import Background, check_query, run_query

__all__ = ["Background", "check_query", "columns_used", "run_query"]
