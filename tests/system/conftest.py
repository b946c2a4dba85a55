import pytest

from tests.system.servers import Redis, running_postgres
from tests.system.site import Site, fixture_answers


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def redis():
    server = Redis()
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def answers():
    """The fixture file's relation for each (source, target)."""
    return fixture_answers()


@pytest.fixture
def new_site(tmp_path, tmp_path_factory):
    sites = []

    def create(**variables):
        # One cache for all, so that the prior is trained once.
        cache = tmp_path_factory.getbasetemp() / "cache"
        sites.append(Site(tmp_path / f"site-{len(sites)}", **{"TERMKIN_CACHE": cache, **variables}))
        return sites[-1]

    yield create
    for site in sites:
        site.stop()


@pytest.fixture
def site(new_site):
    """The embedded deployment."""
    return new_site()


@pytest.fixture
def team_site(new_site, postgres, redis):
    """The deployment on PostgreSQL and Redis."""
    return new_site(DATABASE_URL=postgres.new_database(), CELERY_BROKER_URL=redis.url)
