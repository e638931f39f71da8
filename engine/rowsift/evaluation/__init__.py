"""From blocks and a profile to clean, rejected and dropped rows."""
