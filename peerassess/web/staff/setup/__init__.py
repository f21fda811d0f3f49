"""The pages on which an instructor sets an assignment up."""
