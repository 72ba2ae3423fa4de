"""The session in docs/reference/sentinel.md, run in a shell through git and the real hooks."""

import re

from tests.sandbox import TOP, Repo

PAGE = TOP / "docs/reference/sentinel.md"


def steady(text):
    """Without ids and times."""
    return re.sub(r"\b[a-z]-[a-z2-7]{10}\b|\b[0-9a-f]{7}\b|\d{4}-\d\d-\d\d(T[\d:.]+Z)?", "*", text)


def shop(empty):
    empty.commit(
        {
            "README.md": "# Shop\n",
            "migrations/001_users.sql": "CREATE TABLE users (id integer);\n" * 20,
            "migrations/002_orders.sql": "CREATE TABLE orders (id integer);\n",
        }
    )
    origin = empty.clone("origin.git", "--bare")
    empty.git("remote", "add", "--fetch", "origin", str(origin.path))
    return empty


def output_of(repo, who, command):
    if who == "ci":
        repo.git("push", "-q", "origin", "HEAD")
        repo = Repo(repo.path.with_name("origin.git")).clone("runner", "--branch", repo.git("branch", "--show-current"))
    identity = {f"GIT_{role}_EMAIL": f"{who}@example.com" for role in ("AUTHOR", "COMMITTER") if who}
    return repo.spawn("sh", "-c", f"exec 2>&1; {command}", env=identity).out


def test_the_page_is_a_true_transcript(empty, in_process):
    repo = shop(empty)
    shown = "".join(re.findall(r"```console\n(.*?)```", PAGE.read_text(), re.DOTALL))

    steps = re.findall(r"(?m)^(\w*)\$ (.*)", shown)
    transcript = "".join(f"{who}$ {command}\n{output_of(repo, who, command)}" for who, command in steps)

    repo.wait_for_worker()
    assert steady(transcript) == steady(shown)
    landed = ["Add c", "Add b", "Add a", "Tidy up", "Add the email column", "Describe email"]
    assert repo.git("log", "--format=%s", "main..").splitlines() == landed


def test_the_references_example_gives_the_values_that_it_states(watched):
    example = re.findall(r"```yaml\n(.*?)```", PAGE.with_stem("sentinel-reference").read_text(), re.DOTALL)[0]
    watched.sentinel("define", "-", stdin=example)
    results = [*watched.observe(47), *watched.observe(47, options=("--context", "incident"))]
    assert [(one["target_distance"], one["band_drift"]) for one in results] == [(27, 12), (-3, 0)]
