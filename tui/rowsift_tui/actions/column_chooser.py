"""Finding, moving and dropping many columns at once."""
