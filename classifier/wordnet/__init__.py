"""A compact, offline WordNet: lemmas and links, with no glosses."""
