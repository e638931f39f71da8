"""What all formats made of sheets share: xlsx, xls, xlsb, ods, SpreadsheetML and the tables of a web page.

A format's reader gives a `Book` of `Sheet`s, each of which lists its filled cells. `opening.open_sheets` does the rest.
"""
