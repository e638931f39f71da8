"""Everything that the user can do, with a module for each feature. Importing a module declares its commands."""

from rowsift_tui.actions import (  # noqa: F401
    cells,
    clusters,
    columns,
    details,
    drift,
    exporting,
    fixes,
    general,
    history,
    log,
    looking,
    menu,
    moving,
    opening,
    read_options,
    rows,
    rules,
    saving,
    sql,
    values,
)
