"""Works out a node from a page. It is used at design time only, and makes no requests."""
