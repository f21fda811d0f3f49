"""What each staff page costs in a large course. Run it with `python -m benchmarks.staff_pages`."""
