"""From a node to a plan, and from the plan to the parts of a run."""
