"""Editable groups of similar answers, and grading many at once."""
