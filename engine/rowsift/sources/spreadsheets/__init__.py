"""Reads the workbooks that are not xlsx, through libraries: xls, xlsb and ods. Each sheet is loaded whole."""
