"""What the commands do with no screen: replay a profile, suggest one, or answer a query."""
