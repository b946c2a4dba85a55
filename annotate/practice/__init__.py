"""A short round with feedback, which teaches a project's relations before anybody labels."""
