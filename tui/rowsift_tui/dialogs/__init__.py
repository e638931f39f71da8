"""The few kinds of dialog from which every action is built."""
