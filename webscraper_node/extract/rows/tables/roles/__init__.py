"""What each row of a table is: a title, the header, units, data, totals or a note.

Readers only report cells and marks. Every guess about a row is made here, and `arranging` is the way in.
"""
