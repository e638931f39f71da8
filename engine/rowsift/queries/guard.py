"""Old names."""  # TRANSITION

from rowsift.queries.columns import columns_used
from rowsift.queries.running import check_query

QUERY_FUNCTIONS: tuple[str, ...] = ()
__all__ = ["QUERY_FUNCTIONS", "check_query", "columns_used"]
