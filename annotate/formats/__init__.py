"""Reading and writing files. Nothing here needs Django or the database."""
