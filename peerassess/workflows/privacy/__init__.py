"""A copy of a person's data, its erasure, and the purge of a whole course."""
