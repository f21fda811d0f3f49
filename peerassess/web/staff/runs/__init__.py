"""The Runs and Results tabs."""
