"""Scheduled grading and clustering runs, and their stored results."""
