"""The tables of a PDF, which stores only where letters and lines are drawn."""
