"""From a problem to its fixes, and from a column to its clusters of spellings."""

from rowsift.assist.fixes.clustering import Cluster, find_clusters, merge_clusters
from rowsift.assist.fixes.effects import Effect, preview
from rowsift.assist.fixes.offers import fixes_for, with_fixes
from rowsift.assist.fixes.outcomes import enforce
from rowsift.assist.fixes.problem import Fix
from rowsift.assist.fixes.repairs import likely_repairs

__all__ = [
    "Cluster",
    "Effect",
    "Fix",
    "enforce",
    "find_clusters",
    "fixes_for",
    "likely_repairs",
    "merge_clusters",
    "preview",
    "with_fixes",
]
