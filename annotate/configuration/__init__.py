"""Changing a project's settings and taxonomy."""
