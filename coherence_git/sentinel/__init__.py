"""The one place that compares a reading with what was intended, and picks the least forceful response."""
