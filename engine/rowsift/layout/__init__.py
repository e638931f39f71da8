"""Finding the table among the rows of a file or sheet.

Read the modules in this order:

- `cells`, `rows` and `columns` describe a cell, a row, and the columns that a run of records makes.
- `model` has the roles that a row can play, and the way in which evidence for them is declared and weighed.
- `features` and `evidence` say what speaks for each role, and `grammar` picks the best sequence of roles.
- `totals` weighs whether a row adds up others.
- `tables` groups the first rows into tables and chooses one. `headers` names its columns, `widths` lines the names up
  with the records, and `layout` puts it all together for the readers.
- `body` judges every row below the header, with the help of `mending`, `skipping`, `wrapping` and `suspects`.
- `rejections` and `outline` explain the result to the user.
"""
