"""Evidence about a pair from the documents that hold both of its phrases (section 5.1.1 of the paper)."""
