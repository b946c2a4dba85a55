import pytest

from tests.mining.logs.helpers import chatter, mine_logs, rewritten, visit

#: Enough of a log to show which words belong together.
KNOWN = chatter(300) + [
    row
    for query in (
        "britney spears",
        "new york",
        "credit card",
        "heart attack",
        "mp3s",
        "madonna",
        "lyrics",
        "maps",
    )
    for _ in range(40)
    for row in visit(query)
]


def pairs_of(tmp_path, rows):
    return set(mine_logs(tmp_path, KNOWN + rows, keep_candidates=True).pairs)


@pytest.mark.parametrize(
    ("first", "second", "pair"),
    [
        ("britney spears mp3s", "britney spears music", ("mp3s", "music")),
        ("new york maps", "new jersey maps", ("new york", "new jersey")),
        ("lyrics", "santana lyrics", ("lyrics", "santana lyrics")),
        ("credit card", "card", ("credit card", "card")),
        ("heart attack", "heart attack signs", ("heart attack", "heart attack signs")),
        ("東京 地図", "大阪", ("東京 地図", "大阪")),
    ],
)
def test_queries_align_on_the_segment_that_changed(tmp_path, first, second, pair):
    assert pairs_of(tmp_path, rewritten(first, second, 5, ("{}",))) == {pair}


@pytest.mark.parametrize(
    "pair",
    [("low cost", "cheap"), ("sofa", "couch"), ("songs", "santana songs"), ("oak table top", "oak table")],
)
def test_a_rewrite_in_several_contexts_is_one_pair(tmp_path, pair):
    rows = rewritten(*pair, 30, ("red {}", "{} sale", "big {} uk"))
    assert pairs_of(tmp_path, rows) == {pair}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("red running shoes", "blue running boots"),
        ("britney spears mp3s", "madonna"),
        ("madonna lyrics", "lyrics madonna"),
    ],
)
def test_a_change_of_two_segments_gives_no_pair(tmp_path, first, second):
    assert pairs_of(tmp_path, rewritten(first, second, 5, ("{}",))) == set()


@pytest.mark.parametrize(("users", "is_found"), [(9, False), (10, True)])
def test_two_common_words_are_a_segment_if_many_users_exchange_them_together(tmp_path, users, is_found):
    common = [row for word in ("free", "games") for _ in range(400) for row in visit(word)]
    pairs = pairs_of(tmp_path, common + rewritten("free games", "arcade", users, ("{}",)))
    assert pairs == ({("free games", "arcade")} if is_found else set())
