"""Importing files into a course and exporting from it, for pages and API alike."""
