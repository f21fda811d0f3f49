"""Deadline night, on loopback: `make load`. docs/benchmarks.md has the method."""
