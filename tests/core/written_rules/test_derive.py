"""The checks that plain wordings give, and the wordings that must give none."""

import pytest

from coherence_git.core.checks.changes import violations_of
from coherence_git.core.checks.files import violations_in
from coherence_git.core.checks.work import Work
from coherence_git.core.written_rules.statements import read_lessons, read_rules
from coherence_git.syntax.source import Source

TYPES = "always one of the types feat, fix, docs in commit subjects"
FORM = "always the form `type(scope): summary` in commit subjects"


def wording(text):
    return " | ".join(rule.check.wording for rule in read_rules(text + "\n") if rule.check)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- **Never** call `os.system()`; use `run()`.", "no `os.system()` in code"),
        ("No console.log in shipped code", "no `console.log` in code, except in tests, scripts/ and examples/"),
        ("In tests, don't use `time.Sleep`.", "no `time.Sleep` in tests"),
        ("Avoid `dbg!`, `.unwrap()` and clever tricks", "no `dbg!` or `.unwrap()` in code"),
        ("`moment` is banned.", "no `moment()` or import of `moment` in code"),
        (
            "- No `eval()`.\n- Sources live in `src/`.\n- Never use `exit()` in `a/b/`.",
            "no `eval()` in code | no `exit()` in a/b/",
        ),
        ("- No `exit()`.\n- Its wrapper lives in `a/b/`.", "no `exit()` in code, except in a/b/"),
        ("- No `var`.\n- Calls go through `a/b/`.", "no `var` in JavaScript and TypeScript"),
        ("Use `a.log` in handlers, not `a.say`.", "no `a.say` in handlers/, handler/ and *Handler.*"),
        ("Use `lib/http.ts`, never `fetch`.", "no `fetch()` in code, except in lib/http.ts"),
        ("Use `logger`, not `print()`.", "no `print()` in code, except in logger.*, except within logger"),
        ("- Mark it with `<!--`.\n- No `exit()`.\n- End it with `-->`.", "no `exit()` in code"),
        ("```\n<!--\n```\n\nNo `exit()` <!-- No `eval()`. -->\n\n<!--\n\nNo `exec()`\n-->", "no `exit()` in code"),
        ("<!-- never closed\n\n- No `exit()`", "no `exit()` in code"),
        ("Never edit `*.pb.go`.", "a change to *.pb.go also changes some other file"),
        (
            "Rust files stay under 90 lines; tests are not counted.",
            "at most 90 lines in a file of *.rs, except in tests",
        ),
        ("Use pnpm, not npm. `site/` still uses npm.", "package-lock.json may not be added, except in site/"),
        (
            "- Name branches `a/<x>`, `b/<x>`.\n- A release branch is `c/<x>`.",
            "commits only on a branch named `a/*`, `b/*` or `c/*`",
        ),
        ("Use `Path.glob` instead of `os.walk`.", "no `os.walk` in code"),
        ("When catching exceptions, use `a.log()`, not `a.say()`", "no `a.say()` in code, inside an exception handler"),
        ("Inside a loop, never call `db.query()`", "no `db.query()` in code, inside a loop"),
        ("Never use `@ts-ignore` to silence errors", "no `// @ts-ignore` or `/* @ts-ignore` in comments"),
        ("Do not use `SELECT *` in queries", "no `SELECT *` in code and strings"),
        ("## When you commit\n\nPrefix commits with `[app]`", "always the opening [app] in commit subjects"),
        ("Never use `# doctest: +SKIP`.", "no `# doctest: +SKIP` in comments"),
        ("No wildcard imports", "no wildcard import in *.py, *.java and *.kt"),
        ("`core/` must not import from `ui/`.", "no import of `ui` or `*/ui` in core/"),
        ("Only `store.py` may import `sqlite3`.", "no import of `sqlite3` in code, except in store.py"),
        ("Never read `process.env`; go through `env.ts`.", "no `process.env` in code, except in env.ts"),
        ("Never use `print()` outside `cli/`. Tests are exempt.", "no `print()` in code, except in tests and cli/"),
        ("- No `print()`\n  - Exception: `cli.py`", "no `print()` in code, except in cli.py"),
        ("Each `goto` needs a `// WHY:` comment", "no `goto` in code, unless /WHY/ stands above it"),
        ("Shell scripts must use `set -eu`", "always `set -eu` in code, strings and comments in *.sh"),
        ('Never say "simply" in the docs', 'no "simply" in docs'),
        ("## Python\n\n- No `assert`", "no `assert` in *.py"),
        ("## API (`api/`)\n\n- No `exit()`", "no `exit()` in api/"),
        ("# AGENTS.md\n\n## Never\n\n- Use `var`", "no `var` in JavaScript and TypeScript"),
        ("- Avoid `.unwrap()`\n- Tests are exempt from the above.", "no `.unwrap()` in code, except in tests"),
        ("No `exit()`.\n\nThese rules apply only to `lib/`.", "no `exit()` in lib/"),
        ("## Domain layer\n\n- Never import `sqlite3`", "no import of `sqlite3` in domains/, domain/ and *Domain.*"),
        ("## Server components\n\n- No `useState` in `app/`", "no `useState` in app/"),
        ("# Payment Service\n\n## Security\n\n- No `eval()`", "no `eval()` in code"),
        ("## When writing code\n\n- No `eval()`", "no `eval()` in code"),
        ("## When you open a PR\n\n- Use Conventional Commits", FORM),
        ("Don't use `time.now()`; use `time.now(utc)`.", "no `time.now()` in code"),
        ("Use `pytest`, not `unittest`", "no `unittest.TestCase` in code"),
        ("Keep `a.md` in sync with `b.py`.", "a change to b.py also changes a.md"),
        ("Branch names: `fix/<name>`, `feat/<name>`, etc.", "commits only on a branch named `*/*`"),
        ("`gen/` is produced by `make`. Never edit it.", "a change to gen/ also changes some other file"),
        ("Never use bare `except`", "no bare `except` in *.py"),
        ("Never modify `a/` or `b/` directories", "a/ and b/ may not be edited or removed"),
        ("Never mention tools or AI assistants in commit messages.", "no name of an AI in commit messages"),
        ("| Don't | Do |\n|--|--|\n| `os.path.join` | `Path` |", "no `os.path.join` in code"),
        ("Do not touch anything in `legacy/`.", "legacy/ may not be added, edited or removed"),
        ("Do not edit:\n\n- `seed.py`", "seed.py may not be edited or removed"),
        ("```\nsrc/\n  api/   # never edit\n```", "api/ may not be edited or removed"),
        (
            "Never modify existing migrations.",
            "migrations/ and migrate/ may not be edited or removed, except in _journal.json, *.sum and *.md",
        ),
        ("`gen/` is generated; don't edit it by hand.", "a change to gen/ also changes some other file"),
        ("`a.d.ts` is generated, don't hand-edit", "a change to a.d.ts also changes some other file"),
        ("No `exit()`. This applies to `lib/`.", "no `exit()` in lib/"),
        ("Do not create `.js` files.", "*.js may not be added"),
        ("Use pnpm, not npm or yarn.", "package-lock.json and yarn.lock may not be added"),
        ("If you change `a.proto`, run `make` and commit `gen/`.", "a change to a.proto also changes gen/"),
        (
            "Keep `a.md` and `b.md` in sync",
            "a change to a.md also changes b.md; and a change to b.md also changes a.md",
        ),
        ("Keep functions under 40 lines.", "at most 40 lines in a function, except in tests"),
        ("Never commit files larger than 2 MB.", "at most 2,097,152 bytes in a file"),
        ("## Commit format\n\n```\n<type>(<scope>): <subject>\n```", FORM),
        ("Every commit must end with a `Change-Id:` trailer.", "always `Change-Id:` in commit messages"),
        ("Never commit build output (`dist/`).", "dist/ may not be added or edited"),
        ("`panic!` is reserved for tests.", "no `panic!` in code, except in tests"),
        ("Handlers use `db.read`, never `db.raw`.", "no `db.raw` in handlers/, handler/ and *Handler.*"),
        ("We use Conventional Commits.", FORM),
        ("## Commits\n\nAllowed types: `feat`, `fix`, and `docs`.", TYPES),
        ("## Commits\n\nTypes:\n\n- `feat`: new\n- `fix`: mended\n- `docs`: told", TYPES),
        ("## Commits\n\nWrite `type(scope): what`. Common types: `feat`, `fix`, `docs`.", FORM),
        ("## Git\n\n- Subject: at most 50 characters", "at most 50 characters in commit subjects"),
        ("Never add Claude as a co-author.", "no credit to an AI in commit messages"),
        ("All commits must be signed off.", "always `Signed-off-by:` in commit messages"),
        ("Never push directly to `main` or `next`.", "no commit on a branch named `main` or `next`"),
        ("Branch names: `fix/<name>` or `feat/<name>`", "commits only on a branch named `fix/*` or `feat/*`"),
    ],
)
def test_a_plain_wording_gives_this_check(text, expected):
    assert wording(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Never use `float` for money.",
        "Don't use `useEffect` for data fetching.",
        "No `any` unless there is no other way.",
        "Avoid `eval()` where possible.",
        "Never use `print()`. It is fine while debugging.",
        "- Never use `print()`.\n- Exception: when the user asks.",
        "When rendering on the server:\n\n- Never use `localStorage`",
        "When rendering on the server, never use `localStorage`.",
        "Never use `print()`. The launcher may write to the terminal.",
        "Import `Link` from `@/nav`, never from `next/link`.",
        "Use `secrets.choice` instead of `random.choice` for tokens.",
        "Prefer `const` over `let`.",
        "Never run `git push`; never use `git stash`.",
        "Never trust `request.body`.",
        "Do not remove `logger.info` calls.",
        "`parse()` does not throw `ValueError`.",
        "The event carries no `pull_request.head`.",
        "The bug was in `parse_row`, not `load_file`.",
        "Example: use `total_cost` instead of `calc_it`.",
        "Do not edit `seed.py` unless asked.",
        "Don't put business logic in `views/`.",
        "Never commit secrets to `config/`.",
        "Never edit `uv.lock` by hand.",
        "When you add a setting to `config.py`, update `README.md`.",
        "If you change `api.py`, you may need to update `api.md`.",
        "Aim for files under 300 lines.",
        "Never force push to `main`.",
        "PR titles follow Conventional Commits.",
        "## Server components\n\n- Never use `useState`",
        "## Renderer process\n\n- Never import `electron`",
        "## Commits\n\nTypes: `feat`, `fix`, `docs`, etc.",
        "Don't use `grep`; use `rg`.",
        "Do not use `sleep` to make tests pass.",
        "Never hardcode `API_KEY`.",
        "Do not touch `user.role`.",
        "## Server actions\n\n- Keep functions under 20 lines",
        "In the render loop:\n\n- Never use `alloc()`",
        "## When fixing a failing test\n\n- Do not modify `tests/`",
        "## Review mode\n\n- Never modify `src/`",
        "## Core\n\n- No `print()`\n\n## Tools\n\n- `print()` is fine here",
        "- Never use `localStorage`\n  - The theme is the one allowed use.",
        "No `panic!`.\n\nThese rules apply to the parser only.",
        "Never use `# noqa`. If you really must, name the code.",
        "No default exports (Next.js pages are the exception)",
        "Never import from `lodash`; import `lodash/get` and the like.",
        "Never use `script/release`.",
        "`load()` returns a list - no `.count`.",
        'Agents not acting for the owner must say so, as with "Generated with Claude Code".',
        "Never use `eval()`. It has bitten us in `src/parser/`.",
        "Avoid `useEffect`. It is only for subscriptions.",
        "Avoid `unsafe`. If it is needed, say why.",
        "No `console.log`. Scripts can print what they like.",
        "No `# noqa`; name the rule, as in `# noqa: E501`.",
        "No TODOs. Write `TODO(#12)`.",
        "- Use `log.Info`, not `fmt.Printf`.\n- Command output goes through `fmt.Printf`.",
        "No `print()`. Notebooks get a pass.",
        "The CLI is synchronous. Never use `asyncio`.",
        "Use `node:fs`, not `fs`.",
        "Use `snake_case`, not `camelCase`.",
        "Never use `print()` for logging.",
        "Don't use `.clone()` to get around the borrow checker.",
        "No relative imports across packages.",
        "Do not modify `go.sum`.",
        "Do not edit `NEWS.md`; the release bot writes it.",
        "Never commit `*.png` files; screenshots live in `docs/img/`.",
        "Keep `AGENTS.md` in sync with `src/`.",
        "Use Conventional Commits with a gitmoji: `✨ feat: add x`.",
        "You may see a new branch named `feature/login`.",
        "## Commits\n\n### Dependency updates\n\nPrefix with `deps:`",
        "## Commits\n\n### When releasing\n\nStart with `Release`",
        "## Commits\n\n### Manual\n\nPrefix with `docs:`",
    ],
)
def test_in_doubt_a_rule_is_listed_with_no_check(text):
    rules = read_rules(text + "\n")

    assert rules and [rule.check for rule in rules if rule.check] == []


@pytest.mark.parametrize(
    ("rule", "path", "breaks", "keeps"),
    [
        ("Don't use `time.now()`; use `time.now(utc)`.", "a.py", "time.now()", "time.now(zone)"),
        ("Never throw `Error`.", "a.js", "throw new Error()", "class Mine extends Error {}"),
        ("Never catch `Exception`.", "a.py", "try: f()\nexcept Exception: pass", "class Mine(Exception): pass"),
        ("Use `cn()`. No `clsx` directly.", "a.js", "clsx(a)", "import clsx from 'clsx'\nfunction cn() { clsx() }"),
        ("Line length: 20", "a.py", "x = 1" + " + 1" * 9, "# https://example.com/a/long/way"),
        ("Never use `new Date()`.", "a.js", "new Date()", "new Date(text)"),
        ("Use `httpx`, not `requests`.", "a.py", "import requests", "server.requests()"),
        ("Never import `axios`.", "src/lib/a.ts", "import a from 'axios'", "import a from './axios'"),
        ("No `any`.", "a.vue", "<script lang='ts'>let a: any</script>", "<template><p>Pick any file</p></template>"),
        ("No `todo!()`.", "a.rs", "fn f() { todo!() }", "fn f() -> bool { todo != 1 }"),
        ("Never use `==`.", "a.js", "a == b", "a === b || a == null"),
        ("## Handlers\n\n- No `any`", "userHandler.ts", "let a: any", "let a: unknown"),
    ],
)
def test_a_check_tells_a_breach_from_a_near_miss(rule, path, breaks, keeps):
    (check,) = (each.check for each in read_rules(rule + "\n") if each.check)

    assert [len(violations_in(check, Source(path, code))) for code in (breaks, keeps)] == [1, 0]


@pytest.mark.parametrize(
    ("rule", "path"),
    [
        ("Never use `var`.", "a.go"),
        ("## Handlers\n\n- No `any`", "handlers/a.py"),
        ("No `interface`", "a.go"),
        ("Reducers are pure. No `Date.now()`.", "api/a.js"),
        ("Unit tests must not import `httpx`.", "tests/integration/test_a.py"),
        ("Never use `require()`", "tailwind.config.js"),
        ("No `.js` files", "eslint.config.js"),
        ("No `export default`.", "vite.config.ts"),
        ("Never use `assert` outside tests.", "shop/testing/helpers.py"),
    ],
)
def test_a_check_leaves_alone_the_files_that_its_rule_is_not_about(rule, path):
    (check,) = (each.check for each in read_rules(rule + "\n") if each.check)

    assert not check.covers(path)


@pytest.mark.parametrize(
    ("rule", "keeps"),
    [
        ("Do not add AI attribution to commits.", "Fix the tips generated by the AI panel"),
        ("Never mention Claude in commits.", "Add a Gemini provider"),
    ],
)
def test_a_message_about_an_ai_is_no_credit_to_one(rule, keeps):
    (check,) = (each.check for each in read_rules(rule + "\n") if each.check)
    works = [Work.of_example({}, {}, message) for message in ("Fix\n\n🤖 Generated with Claude Code", keeps)]

    assert [len(violations_of(check, work)) for work in works] == [1, 0]


def test_instructions_are_told_from_descriptions_and_neither_is_dropped():
    text = "---\nglobs: '*.py'\n---\n# Shop\n\nA shop for bread.\n\n- Run the tests first.\n- Names must be clear.\n"

    assert [(rule.statement.line, rule.is_instruction) for rule in read_rules(text)] == [
        (6, False),
        (8, True),
        (9, True),
    ]


def test_a_lessons_rule_is_read_with_its_exception():
    log = "## Lost it\n\n**Mistake:** Printed.\n\n**Rule:** Never use `print()`.\n\n**Exception:** `cli.py`\n"

    (rule,) = read_lessons(log)

    assert (rule.statement.line, rule.check.wording) == (5, "no `print()` in code, except in cli.py")


@pytest.mark.parametrize(
    "filler", ["`a`, ", "never ", "`a/` or ", "(", "in `a/`, no ", "the ", "use `a_b`, not ", "**"]
)
def test_a_long_repetitive_rule_is_read_without_a_hang(filler):
    for opening in ("Never use ", "Do not edit ", "When you change ", "Commit types: "):
        assert read_rules(f"- {opening}{filler * 120}x y z\n")
