"""Files with one column of interest, and the profiles that are suggested for them."""

import rowsift
from tests.support import write_csv


def column_file(name, values, delimiter=","):
    """A file with these values under this name, beside a column of labels."""
    labels = (f"r{chr(ord('a') + row % 26)}" for row in range(len(values)))
    return write_csv("in.csv", [("label", name), *zip(labels, values, strict=True)], delimiter)


def read_options(delimiter=","):
    return {"header_line": 1, "delimiter": delimiter, "keep_footer": True}


def suggested(name, values, delimiter=","):
    return rowsift.suggest_profile(column_file(name, values, delimiter), read=read_options(delimiter))
