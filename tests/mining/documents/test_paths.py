import random
from collections import Counter
from itertools import product

import pytest
from lxml import etree

from mining.documents.page import parse_page
from mining.documents.paths import MAX_SIDE, html_paths, name_path
from mining.documents.phrases import Phrases


def paths(markup):
    page = parse_page("a", "text/html", markup.encode())
    return html_paths(page, Phrases("dog", "cat").find(page.folded))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<ul><li>dog<li>cat<li>cat</ul>", {"=li [ul] li": 2}),
        ("<p>dog, dog and cat", {"=[p]": 1}),
        ("<p>dog and <b>cat</b>", {">[p] b": 1}),
        ("<p>cat and <b>dog</b>", {"<[p] b": 1}),
        ("<table><tr><th>cat<tr><td><a>dog</a></table>", {">a td tr [table] tr th": 1}),
        ("<table><tbody><tr><th>cat<tr><td><a>dog</a></tbody></table>", {">a td tr [table] tr th": 1}),
    ],
)
def test_a_path_reads_from_the_source_through_the_common_ancestor(markup, expected):
    assert paths(markup) == expected


def random_markup(rng, depth):
    tag = rng.choice(["div", "section", "span"])
    children = [random_markup(rng, depth - 1) for _ in range(rng.randint(1, 2) if depth else 0)]
    return f"<{tag}> {rng.choice(['dog', 'cat', 'dog cat', '', '', ''])} {''.join(children)}</{tag}>"


@pytest.mark.parametrize("seed", range(20))
def test_counts_equal_those_from_walking_every_two_elements(seed):
    markup = random_markup(random.Random(seed), 6)
    tree = etree.HTML(markup)
    expected = Counter()
    for ends in product(*(tree.xpath(f"//*[contains(text(), '{word}')]") for word in ("dog", "cat"))):
        up, down = ([end, *end.iterancestors()] for end in ends)
        top = next(element for element in up if element in down)
        sides = [[element.tag for element in side[: side.index(top)]] for side in (up, down)]
        left, right = ([*side[:MAX_SIDE], "…"] if len(side) > MAX_SIDE else side for side in sides)
        expected[name_path(left, top.tag, right)] += 1
    assert paths(markup) == expected
