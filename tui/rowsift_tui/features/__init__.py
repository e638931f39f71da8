"""What the commands do. Each module is imported when one of its commands first runs."""
