"""Finding pairs, reading their history, and an admin's decisions about them."""
