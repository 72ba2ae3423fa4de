"""Immutable records on the data branch, and what is derived from them."""
