import pytest

from mining.documents.index import CorpusIndex


@pytest.fixture
def index_of(tmp_path):
    """Builds the index of a path, or of a new folder with the given files."""
    opened = []

    def build(corpus):
        if isinstance(corpus, dict):
            files, corpus = corpus, tmp_path / f"corpus-{len(opened)}"
            for name, content in files.items():
                (corpus / name).parent.mkdir(parents=True, exist_ok=True)
                (corpus / name).write_bytes(content.encode() if isinstance(content, str) else content)
        opened.append(CorpusIndex(corpus, tmp_path / "cache"))
        list(opened[-1].build())
        return opened[-1]

    yield build
    for index in opened:
        index.close()
