"""`format: product`: one row for a product page of any shop, with no selectors."""
