"""What admins decided about pairs, and annotators' practice rounds."""

from django.db import models
from django.utils import timezone

from annotate.models.pairs import Pair
from annotate.models.projects import Member


class Decision(models.Model):
    """The record of one thing that an admin did to one pair."""

    class Action(models.TextChoices):
        RESOLVE = "resolve"
        MAKE_GOLD = "make_gold", "Make gold"
        REMOVE_GOLD = "remove_gold", "Remove from gold"
        SEND_BACK = "send_back", "Send back"
        ARCHIVE = "archive"
        RESTORE = "restore"
        WITHDRAW = "withdraw", "Withdraw the decision"
        DISMISS_FLAGS = "dismiss_flags", "Dismiss flags"
        UNDO = "undo"

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="decisions")
    member = models.ForeignKey(Member, models.RESTRICT, related_name="decisions")
    action = models.CharField(max_length=13, choices=Action)
    relation = models.CharField(max_length=100, blank=True)
    comment = models.TextField(max_length=2000, blank=True)
    #: Made in review, where the model's guess for an audit pair is never shown.
    is_blind = models.BooleanField(default=False)
    #: The columns of the pair that it changed, as they were.
    before = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.action} for pair {self.pair_id}"


class PracticeRound(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="practice_rounds")
    #: Each has `source`, `target`, `relation`, the relation's `inverse`, and the `answer` once it is given.
    questions = models.JSONField()
    started_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"practice round {self.pk}"
