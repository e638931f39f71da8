"""Reads JSON documents and JSON lines, keeping every digit as it was written.

`survey` finds where the records are, and `document` cuts them into one line each. `columns` turns such lines into
blocks, by the quickest of three ways that give the same cells: `template`, then `batches`, then `values`.
"""
