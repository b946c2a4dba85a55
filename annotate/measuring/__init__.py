"""How good the model is, measured on the audit sample, and what more labels would add."""
