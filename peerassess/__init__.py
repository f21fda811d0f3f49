"""Peer assessment for courses."""
