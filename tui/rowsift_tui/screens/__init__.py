"""The main screen, and the words on it. It shows what it is given, and changes nothing."""
