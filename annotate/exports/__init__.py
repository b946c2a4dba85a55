"""Data leaving a project: tables, rules for search engines, releases and archives."""
