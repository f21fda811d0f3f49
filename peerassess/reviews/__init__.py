"""Allocation, and the scores that peers and staff give."""
