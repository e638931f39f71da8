"""Plain text tables: CSV and its relatives, and fixed-width text."""
