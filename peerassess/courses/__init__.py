"""Courses, their members, their log and their mail."""
