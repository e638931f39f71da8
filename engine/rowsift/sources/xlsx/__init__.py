"""Reads xlsx workbooks. Libraries either drop number formats or are several times slower, so the reader is ours.

`workbook` reads the small parts. `children` streams the large ones, `tokens` turns a sheet's XML into a frame, and
`sheet` turns that into cells.
"""
