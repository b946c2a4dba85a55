"""Where pairs came from."""

from django.db import models
from django.utils import timezone

from annotate.models.projects import Project


class Import(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)
    #: The pairs that this import added.
    pair_count = models.PositiveIntegerField(default=0)
    #: Those of them that the audit sample is drawn from: the unlabelled, or all of a declared random sample.
    sampled_count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name
