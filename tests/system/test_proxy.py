"""Behind nginx, with TLS and under a sub-path, by the configuration in deploy/."""

import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.system.browsing import create_account, invitation, label, new_page, start_project
from tests.system.servers import eventually, free_port, is_listening, program
from tests.system.site import write_pairs

_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture
def proxy(tmp_path):
    """The public URL, and the port that it leads to."""
    nginx, outer, inner = program("nginx"), free_port(), free_port()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
    subprocess.run([program("openssl"), *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    server = (Path(__file__).parents[2] / "deploy" / "nginx.conf").read_text()
    for example, actual in {"listen 443": f"listen 127.0.0.1:{outer}", ":8000": f":{inner}"}.items():
        server = server.replace(example, actual)
    server = server.replace("/etc/ssl/termkin", str(tmp_path))
    folders = "".join(f"{name}_temp_path {tmp_path / name};" for name in _TEMPORARY)
    main = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
    (tmp_path / "nginx.conf").write_text(f"{main} http {{ access_log off; {folders}\n{server} }}")
    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as process:
        eventually(lambda: is_listening(outer) or process.poll())
        yield f"https://127.0.0.1:{outer}/termkin", inner
        process.terminate()


def test_one_setting_keeps_every_page_link_form_and_cookie_under_the_public_url(
    new_site, proxy, browser, answers
):
    public_url, port = proxy
    site, problems = new_site(TERMKIN_PUBLIC_URL=public_url), []
    admin, annotator = new_page(browser, problems), new_page(browser, problems)
    start_project(admin, site.serve(port=port), write_pairs(site.folder / "pairs.csv", list(answers)[::20]))
    link = invitation(admin)
    assert link.startswith(f"{public_url}/links/")
    create_account(annotator, link, "labeller")
    given = label(annotator, 5, answers)
    assert site.labels() == sorted(("labeller", *row) for row in given)
    assert {(cookie["path"], cookie["secure"]) for cookie in admin.context.cookies()} == {("/termkin/", True)}

    seen, waiting = set(), {f"{public_url}/", f"{public_url}/projects/shop/label/"}
    while waiting:
        seen.add(url := waiting.pop())
        assert admin.goto(url).ok, url
        addresses = admin.eval_on_selector_all(
            "[href], [src], form[action]",
            "all => all.map(e => new URL(e.getAttribute('href') ?? e.getAttribute('src')"
            " ?? e.getAttribute('action'), location).href)",
        )
        assert all(each.startswith((f"{public_url}/", "data:")) for each in addresses), (url, addresses)
        waiting |= {*admin.eval_on_selector_all("header a, nav a", "all => all.map(a => a.href)")} - seen
    assert len(seen) > 20

    annotator.context.clear_cookies()
    annotator.reload()
    expect(annotator).to_have_url(f"{public_url}/sign-in/?next=/termkin/projects/shop/label/")
    assert not problems
