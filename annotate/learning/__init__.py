"""The learner: retraining, the ranked queue, and features computed ahead of need."""
