import gzip
import io
import shutil
import tarfile
import zipfile
from contextlib import closing
from itertools import islice

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from mining.documents.errors import DocumentError
from mining.documents.gather import gather_evidence
from mining.documents.index import CorpusIndex
from mining.documents.page import parse_page

FILES = {
    "pets/list.HTML": b"<ul><li>dog<li>cat</ul>",
    "notes.txt": b"A dog or a cat.",
    "logo.png": b"\x89PNG",
}
FEATURES = {"html_paths": {"=li [ul] li": 1}, "patterns": {">or a": 1}}


def warc(compress=False):
    writer = WARCWriter(stream := io.BytesIO(), gzip=compress)
    writer.write_record(writer.create_warcinfo_record("crawl.warc", {"software": "test"}))
    for status, headers, body in [
        (
            "200 OK",
            {"Content-Type": "text/html", "Content-Encoding": "gzip"},
            gzip.compress(FILES["pets/list.HTML"]),
        ),
        ("200 OK", {"Content-Type": "text/plain"}, FILES["notes.txt"]),
        ("200 OK", {"Content-Type": "image/png"}, FILES["logo.png"]),
        ("404 Not Found", {"Content-Type": "text/html"}, b"No dog and no cat"),
    ]:
        http = StatusAndHeaders(status, list(headers.items()), "HTTP/1.1")
        record = writer.create_warc_record(
            "http://a.test/", "response", io.BytesIO(body), len(body), http_headers=http
        )
        writer.write_record(record)
    return stream.getvalue()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(files, mode="w:gz"):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        FILES | {".git/a.txt": b"dog and cat"},
        {f"{name}.gz": gzip.compress(content) for name, content in FILES.items()},
        {"a.zip": zipped(FILES | {"__MACOSX/._notes.txt": b"dog and cat"})},
        {"a.tar.gz": tarred(FILES)},
        {"a.tar": tarred(FILES, "w")},
        {"a.warc": warc()},
        {"a.warc.gz": warc(compress=True)},
        {"whole.warc.gz": gzip.compress(warc())},
        {"a.wacz": zipped({"archive/data.warc.gz": warc(compress=True)})},
    ],
    ids=lambda files: next(iter(files)),
)
def test_every_packaging_gives_the_same_evidence(index_of, files):
    index = index_of(files)
    assert (index.documents, index.skipped) == (2, {"neither HTML nor text": 1})
    assert gather_evidence("dog", "cat", index).features == FEATURES


def test_a_link_in_an_archive_is_not_followed(index_of, tmp_path):
    (tmp_path / "outside.txt").write_text("dog and cat")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "outside.txt")
        archive.addfile(link)
    with pytest.raises(DocumentError, match=r"a\.tar holds no document"):
        index_of(tmp_path / "a.tar")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped(FILES)[:-30]),
        ("a.tar.gz", tarred(FILES)[:100]),
        ("a.tgz", b"not an archive"),
        ("a.warc", b"not an archive"),
        ("a.warc.gz", warc(compress=True)[:-100]),
        ("b.warc", warc()[:-10]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_archive_is_named(index_of, name, content):
    with pytest.raises(DocumentError, match=f"{name} is damaged or cut short"):
        index_of({name: content})


def test_a_corpus_without_documents_says_what_it_held(index_of):
    with pytest.raises(DocumentError, match=r"holds no document.*1 empty, 1 neither HTML nor text"):
        index_of({"a.pdf": b"%PDF", "b.txt": b" "})


@pytest.fixture
def parsed(monkeypatch):
    names = []
    monkeypatch.setattr(
        "mining.documents.index.parse_page", lambda name, *rest: names.append(name) or parse_page(name, *rest)
    )
    return names


def test_a_document_is_parsed_once_however_builders_stop_or_overlap(index_of, tmp_path, parsed, monkeypatch):
    monkeypatch.setattr("mining.documents.index.PIECE_SECONDS", 0)
    names = [f"{n}.txt" for n in range(9)]
    (path := tmp_path / "a.tar.gz").write_bytes(tarred(dict.fromkeys(names, b"dog and cat")))
    first, second = (CorpusIndex(path, tmp_path / "cache") for _ in range(2))
    with closing(first), closing(second):
        building, waiting = first.build(), second.build()
        assert list(islice(building, 4)) == [0, 1, 2, 3]
        assert list(islice(waiting, 2)) == [3, 3]
        building.close()
        assert list(waiting)[-1] == 9
    assert gather_evidence("dog", "cat", index_of(path)).documents == 9
    assert parsed == names


def test_a_changed_corpus_is_indexed_again_and_its_old_index_removed(index_of):
    old = index_of(FILES)
    shutil.rmtree(old.corpus / "pets")
    assert index_of(old.corpus).documents == 1
    assert len(list(old.folder.rglob("index.sqlite3"))) == 1


def test_output_and_a_cache_inside_the_corpus_do_not_outdate_the_index(index_of, tmp_path, parsed):
    (tmp_path / "pets.txt").write_text("A dog or a cat.")
    index_of(tmp_path)
    (tmp_path / "evidence.jsonl").write_text("{}")
    assert index_of(tmp_path).documents == 1
    assert parsed == ["pets.txt"]


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, parsed):
    (path := tmp_path / "a.zip").write_bytes(zipped({f"{n}.txt": b"dog " * 1000 for n in range(100)}))
    with (
        closing(CorpusIndex(path, tmp_path / "cache")) as index,
        pytest.raises(DocumentError, match="unpacks to"),
    ):
        list(index.build(max_bytes=10_000))
    assert len(parsed) <= 3
