"""The second half of an import: write checked rows, a batch to a transaction."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django.db import connection

from annotate.bulk import insert_rows
from annotate.imports.options import UNNAMED_ANNOTATOR
from annotate.imports.report import Report
from annotate.imports.staging import Stage, Staged, Votes
from annotate.models import Import, Label, Member, Pair, Project, Revision
from annotate.models.pairs import HUMAN_ORIGINS
from annotate.resolution import Outcome, Resolver, Vote, locked, settle
from classifier.pairs import reverse_log

_PAIR_FIELDS = ("key", "source", "target", "source_query", "target_query", "log", "extra", "is_audit")
_DETAILS = ("source_query", "target_query", "log", "extra", "reverse_row")
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def stored_ids(project: Project, keys: Iterable[int]) -> dict[int, int]:
    """The id of each of these keys that the project has. The ORM takes ten times as long over the list."""
    with connection.cursor() as cursor:
        listed = ",".join(map("{:d}".format, keys)) or "NULL"
        cursor.execute(
            f'SELECT "key", id FROM {Pair._meta.db_table} WHERE project_id = %s AND "key" IN ({listed})',
            [project.pk],
        )
        return dict(cursor.fetchall())


def _members(project: Project, names: Iterable[str]) -> dict[str, Member]:
    known = {member.name.casefold(): member for member in project.members.all()}
    return {name: known.get(name.casefold()) or project.members.create(name=name) for name in names}


def _merge_details(pair: Pair, row: Staged) -> bool:
    """Newer values replace older ones, and an empty cell replaces nothing. Whether the pair changed."""
    key, _, _, source_query, target_query, log, extra = row
    before = [getattr(pair, name) for name in _DETAILS]
    is_reverse = key != pair.key
    if log:
        pair.log = {**(pair.log or {}), **(reverse_log(log) if is_reverse else log)}
    details: dict[str, Any] = dict(pair.reverse_row or {}) if is_reverse else {"extra": pair.extra}
    given = {
        "source_query": source_query,
        "target_query": target_query,
        "extra": extra and {**(details.get("extra") or {}), **extra},
    }
    details.update((name, value) for name, value in given.items() if value)
    if is_reverse:
        pair.reverse_row = details
    else:
        vars(pair).update(details)
    return before != [getattr(pair, name) for name in _DETAILS]


class Writer:
    def __init__(self, record: Import, stage: Stage, report: Report, audit_limit: int) -> None:
        self.record, self.stage, self.report, self.audit_limit = record, stage, report, audit_limit
        self.project = record.project
        self.members = _members(self.project, stage.annotators.values())
        self.is_blind = stage.options.random_sample
        self.reversible = stage.taxonomy.reversible

    def write(self, batch: list[Staged]) -> None:
        keys = [row[0] for row in batch]
        ids = stored_ids(self.project, [*keys, *(key ^ 1 for key in keys)] if self.reversible else keys)
        reverses = self.stage.reverses
        new, known = [], []
        for row in batch:
            is_known = row[0] in ids or row[0] in reverses or (self.reversible and row[0] ^ 1 in ids)
            (known if is_known else new).append(row)
        self._add(new)
        if known:
            self._merge(known)
        self.record.pair_count = self.report.pairs_added = self.record.pair_count + len(new)

    def _add(self, rows: list[Staged]) -> None:
        resolver, all_votes = Resolver(self.project), self.stage.votes

        @lru_cache(None)
        def derived(is_audit: bool, votes: Votes) -> tuple[Any, ...]:
            members = [(self.members[name], relation) for name, relation in votes]
            counted = [Vote(m.pk, relation, self.is_blind) for m, relation in members if not m.is_excluded]
            outcome = resolver.outcome(Pair(is_audit=is_audit), counted)
            return is_audit, *(str(value) if isinstance(value, str) else value for value in outcome)

        values, labelled = [], []
        for key, source, target, source_query, target_query, log, extra in rows:
            if votes := all_votes.get(key, ()):
                labelled.append(key)
            is_sampled = self.is_blind or not votes
            self.record.sampled_count += is_sampled
            given = (
                key,
                source,
                target,
                source_query,
                target_query,
                log and _encode(log),
                extra and _encode(extra),
            )
            values.append(given + derived(is_sampled and key < self.audit_limit, votes))
        fields = (*_PAIR_FIELDS, *Outcome._fields)
        insert_rows(Pair, fields, values, project_id=self.project.pk, added_by_id=self.record.pk)
        ids = stored_ids(self.project, labelled)
        self._add_labels(
            [
                (ids[key], self.members[name].pk, relation)
                for key in labelled
                for name, relation in all_votes[key]
            ]
        )

    def _add_labels(self, labels: list[tuple[int, int, str]]) -> None:
        insert_rows(
            Label,
            ("pair_id", "member_id", "relation", "blind_relation"),
            ((*label, label[2] if self.is_blind else "") for label in labels),
            project_id=self.project.pk,
            is_imported=True,
            created_at=self.record.created_at,
            updated_at=self.record.created_at,
        )
        self.report.labels_added += len(labels)

    def _merge(self, rows: list[Staged]) -> None:
        keys = {row[0] ^ flip for row in rows for flip in ((0, 1) if self.reversible else (0,))}
        ids = stored_ids(self.project, keys).values()
        pairs = {pair.key: pair for pair in locked(Pair.objects.filter(pk__in=ids))}
        changed, voted = {}, []
        for row in rows:
            pair = pairs.get(row[0]) or pairs[row[0] ^ 1]
            self.report.pairs_known += row[0] not in self.stage.reverses
            if _merge_details(pair, row):
                changed[pair.pk] = pair
            for name, relation in self.stage.votes.get(row[0], ()):
                turned = relation if row[0] == pair.key else self.stage.taxonomy.inverse(relation)
                voted.append((pair, self.members[name], str(turned)))
        _save_details(changed.values())
        if voted:
            self._merge_labels(voted)

    def _merge_labels(self, votes: list[tuple[Pair, Member, str]]) -> None:
        stored = Label.objects.filter(pair_id__in={pair.pk for pair, _, _ in votes})
        labels = {(label.pair_id, label.member_id): label for label in stored}
        added, touched = [], {}
        for pair, member, relation in votes:
            label = labels.get((pair.pk, member.pk))
            # An export that comes back must not turn one person's answer into a consensus of two.
            is_echo = (
                member.name == UNNAMED_ANNOTATOR
                and pair.origin in HUMAN_ORIGINS
                and pair.relation == relation
            )
            if label.relation == relation if label else is_echo:
                self.report.labels_known += 1
                continue
            if label is None:
                added.append((pair.pk, member.pk, relation))
            elif label.is_imported:
                self._change(label, relation)
            else:
                self.report.labels_conflicting += 1
                self.report.note(f"{member}'s own answer for {pair} was kept.")
            touched[pair.pk] = pair
        self._add_labels(added)
        settle(self.project, list(touched.values()))

    def _change(self, label: Label, relation: str) -> None:
        now = self.record.created_at
        Revision.objects.create(
            pair_id=label.pair_id,
            member_id=label.member_id,
            relation=label.relation,
            given_at=label.updated_at,
            replaced_at=now,
        )
        label.relation, label.updated_at = relation, now
        label.save(update_fields=["relation", "updated_at"])
        self.report.labels_changed += 1


def _save_details(pairs: Iterable[Pair]) -> None:
    """`bulk_update` would build a CASE over the whole batch for each column."""
    rows = [
        (
            pair.source_query,
            pair.target_query,
            *(
                None if value is None else _encode(value)
                for value in (pair.log, pair.extra, pair.reverse_row)
            ),
            pair.pk,
        )
        for pair in pairs
    ]
    with connection.cursor() as cursor:
        assignments = ", ".join(f"{name} = %s" for name in _DETAILS)
        cursor.executemany(f"UPDATE {Pair._meta.db_table} SET {assignments} WHERE id = %s", rows)
