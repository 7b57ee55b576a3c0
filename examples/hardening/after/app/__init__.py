"""A small build runner."""
