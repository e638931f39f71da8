"""Finding the table among the rows of a file or sheet."""
