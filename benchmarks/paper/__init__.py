"""The paper's experiments. docs/paper-experiments.md explains them."""
