"""Building, verifying and releasing the course."""
