"""Tables, from HTML, delimited text and spreadsheets."""
