"""The few kinds of dialog from which every feature is built."""
