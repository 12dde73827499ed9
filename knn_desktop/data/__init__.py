"""This package reads, changes, matches and exports tables.

A file passes through these steps, which `read.reading` joins up:

    read.formats        bytes to lines of cells, in the one form that `cells.grid` describes
    read.sifting        lines to rows, by the `layout` and `header` found in the first of them
    read.interpreting   rows to columns: `cells.scan` splits, `guess_kinds` guesses, `parse` reads
    read.summary_rows   rows of totals and closing notes, found from the values and taken out
    read.guess_roles    which columns are features, and which is the class

The result is a `table.table.Table`, which `table.to_dataset` turns into the core's arrays.
"""
