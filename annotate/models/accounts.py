"""Accounts, and the secrets that stand for them. Only a secret's digest is stored."""

import hashlib

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from annotate.models.projects import Project, Role


def digest(secret: str) -> str:
    """A fast hash is enough: these secrets are long and random, unlike passwords."""
    return hashlib.sha256(secret.encode()).hexdigest()


class User(AbstractUser):
    """An account. A superuser is a site admin, who is an admin of every project."""


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Link(models.Model):
    """A link that works once. It is deleted when it is used or revoked."""

    class Kind(models.TextChoices):
        SETUP = "setup"
        INVITATION = "invitation"
        RESET = "reset"

    kind = models.CharField(max_length=10, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="links")
    role = models.CharField(max_length=10, choices=Role, blank=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    #: None when it came from the command line.
    issued_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.kind} link"
