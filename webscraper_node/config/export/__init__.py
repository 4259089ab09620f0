"""The schemas, forms and reference that are generated from the models."""
