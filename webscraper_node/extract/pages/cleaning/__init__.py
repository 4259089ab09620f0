"""Making a page's tree say what its reader sees."""
