"""What the `default` preset knows of the default relations before anyone has labelled a pair."""
