"""Reads HTML tables, MHTML, SpreadsheetML and XML records. Nothing that a file refers to is ever fetched."""
