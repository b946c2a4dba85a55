"""Query logs to pairs (section 3.2 of the paper). `pipeline.mine` runs the steps in order."""
