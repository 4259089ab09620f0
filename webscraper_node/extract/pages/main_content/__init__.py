"""`main_only`: telling the main content of a page from its boilerplate."""
