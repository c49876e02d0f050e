"""Booting the image: one module for each back end, and the session that drives them."""
