"""Whole jobs: replaying a profile, and writing what comes out."""
