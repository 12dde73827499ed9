"""Tables: reading, changing, matching, exporting and storing them.

A file passes through these steps, which `reading` joins up:

    formats         bytes to lines of cells, in the one form that `grid` describes
    sifting         lines to rows, by the `layout` and `header` found in the first of them
    interpreting    rows to columns: `scan` parses, `kinds` and `conventions` guess, `coding` reads
    roles           which columns are features, and which is the class

The result is a `table.Table`, which `features` turns into the core's arrays.
"""
