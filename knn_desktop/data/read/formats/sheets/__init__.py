"""Each kind of workbook has a reader here, which gives its sheets as text."""
