"""Queries over whole tables. DuckDB runs them, once they are checked and their arithmetic is made exact."""
