"""Taking back a corrected rejects file."""
