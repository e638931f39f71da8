"""From a problem to its fixes, and from a column to its clusters of spellings."""

from rowsift.triage.clustering import Cluster, clusters
from rowsift.triage.effects import Effect, preview
from rowsift.triage.fixes import fixes_for, with_fixes
from rowsift.triage.model import Fix
from rowsift.triage.outcomes import enforce
from rowsift.triage.repairs import likely_repairs

__all__ = ["Cluster", "Effect", "Fix", "clusters", "enforce", "fixes_for", "likely_repairs", "preview", "with_fixes"]
