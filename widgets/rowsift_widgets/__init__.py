"""The grid, and the small additions to Textual's widgets that the workbench needs."""
