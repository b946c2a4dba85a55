"""A prepared query answers as the same query would through the ORM, whatever it was first called with."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from annotate.models import Member, Pair
from annotate.prepared import prepared, prepared_update
from tests.builders import add_pairs


def test_values_and_lists_of_any_length_are_bound_anew(project):
    ids = [pair.pk for pair in add_pairs(project, [(f"{n}%s'", "b") for n in range(6)])]
    builds = []

    def query(wanted, unwanted, least, *, count):
        builds.append(count)
        pairs = Pair.objects.filter(pk__in=wanted, source__gte=least).exclude(pk__in=unwanted)
        return pairs.order_by("-id").values_list("id", "is_audit", "log")[:count]

    fetch = prepared(query)
    calls = [(ids[:3], [], "0"), (ids[3:], [], "4%s'"), (ids, ids[4:], "1"), (ids, ids[:2], "'; --")]
    found = [fetch(*values, count=count) for values in calls for count in (1, 5)]
    assert len(builds) == 4
    assert found == [list(query(*values, count=count)) for values in calls for count in (1, 5)]


def test_models_have_their_json_and_aware_times(project, annotator):
    fetch = prepared(lambda since: Member.objects.filter(joined_at__gte=since))
    [found] = fetch(annotator.joined_at)
    assert (found, found.joined_at, found.is_active) == (annotator, annotator.joined_at, True)
    assert fetch(annotator.joined_at + timedelta(microseconds=1)) == []
    assert (
        prepared(lambda pk: type(project).objects.filter(pk=pk))(project.pk)[0].relations == project.relations
    )


def test_an_update_counts_its_rows(annotator, teammate):
    @prepared_update
    def touch(ids, step, at):
        return Member.objects.filter(pk__in=ids), {
            "answer_count": F("answer_count") + step,
            "saw_answers_at": at,
        }

    first, second = timezone.now(), timezone.now() + timedelta(days=1)
    assert touch([annotator.pk, teammate.pk], 2, first) == 2
    assert touch([teammate.pk, 0], 5, second) == 1
    assert list(Member.objects.order_by("id").values_list("answer_count", "saw_answers_at")) == [
        (2, first),
        (7, second),
    ]
