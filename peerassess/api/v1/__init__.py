"""Version 1. Its routes, fields and function names, which are the operation ids, must keep working."""
