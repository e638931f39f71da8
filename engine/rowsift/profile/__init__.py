"""Profiles: the rules for one kind of file."""

from rowsift.profile.model import Check, Column, Key, Lookup, Profile, SourceLayout
from rowsift.profile.parsing import parse_profile
from rowsift.profile.store import load_profile, save_profile

__all__ = [
    "Check",
    "Column",
    "Key",
    "Lookup",
    "Profile",
    "SourceLayout",
    "load_profile",
    "parse_profile",
    "save_profile",
]
