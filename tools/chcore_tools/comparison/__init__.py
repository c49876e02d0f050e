"""Builds a user's programs for ChCore and for the Linux peer, and counts what they cost on each."""
