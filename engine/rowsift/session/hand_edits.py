"""What a person does to rows by hand."""

from rowsift.session.editing import accept, drop, parse_repair, repair, restore, set_cells

__all__ = ["accept", "drop", "parse_repair", "repair", "restore", "set_cells"]
