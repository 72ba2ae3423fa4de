"""Credentials beside cited lines, tokens in any encoding, and the bytes of source material."""

import pytest

from coherence_git.core.citations.pinner import context_of
from coherence_git.store.secrets import redacted
from tests.core.privacy.samples import TOKEN, stored
from tests.sandbox import numbered

KEY = (
    "-----BEGIN RSA " + "PRIVATE KEY-----\n" + ("QUJD" * 16 + "\n") * 2 + "hunter2=\n-----END RSA " + "PRIVATE KEY-----"
)


@pytest.mark.parametrize(
    "lines",
    [
        'DB = "postgres://admin:hunter2@db.invalid/x"',
        'dsn := "root:hunter2@tcp(db:3306)/x"',
        "broker: redis://:hunter2@cache",
        "DB_PASS=hunter2",
        "password: hunter2",
        "<password>hunter2</password>",
        '"clientSecret": "hunter2",',
        "apiKey: 'hunter2'",
        'STRIPE_KEY: str = "hunter2"',
        'token = os.getenv("TOKEN", "hunter2")',
        "Server=db;Uid=sa;Pwd=hunter2;",
        "Authorization: Basic hunter2",
        "curl -u admin:hunter2 https://example.invalid",
        "mysql -uroot -phunter2",
        "CREATE USER app IDENTIFIED BY 'hunter2';",
        'smtp.login("admin", "hunter2")',
        "machine example.invalid login admin password hunter2",
        'SEED = "hunter2a8Fk39dLq0Zx7Vb1Nm"',
        "password: |\n  first\n  hunter2",
        'PASSWORD = (\n    "hunter2"\n)',
        'SECRET = """\nfirst\nhunter2\n"""',
        "- name: DB_PASSWORD\n  value: hunter2",
        "パスワード：hunter2",
        KEY,
    ],
)
def test_a_credential_is_not_context_from_any_side(lines):
    text = ["a = 1", *lines.split("\n"), "b = 2"]
    others = [number for number, line in enumerate(text, start=1) if "hunter2" not in line]

    for number in others:
        assert "hunter2" not in str(context_of("app.cfg", text, (number, number)))


def test_every_name_and_shape_of_a_credential_is_noticed():
    names = "passphrase pwd secret credential contraseña mot_de_passe 密码 пароль license_key refresh_token"
    names += " auth pw pin psk dsn sig salt cookie session signature webhook"
    shapes = ["Bearer hunter22", "wget --user a", "sshpass -p a", "redis-cli -a a", "connect('a', 'b')", "$2y$hunter22"]

    for line in [*(f"{name} = 'hunter2'" for name in names.split()), *shapes, "a\0b"]:
        assert context_of("app.cfg", [line, "cited"], (2, 2)) == ((), ()), line


def test_ordinary_code_is_context_up_to_a_doubtful_line():
    text = [
        "first = 1",
        "password = 'x'",
        "token = next(stream)",
        "cited",
        "for key in keys:",
        "    pass",
        "author = me",
    ]

    assert context_of("app.py", text, (4, 4)) == (("token = next(stream)",), tuple(text[4:]))
    assert context_of("deploy/.env.local", text, (4, 4)) == ((), ())


def test_a_password_may_be_cited_on_purpose_and_its_neighbour_is_still_followed(repo):
    config = 'DB = "postgres://admin:hunter2@db.invalid/x"\nPOOL_SIZE = 2\nTIMEOUT = 30\n'
    repo.write({"cfg.py": config})
    repo.add_finding("cfg.py:2")
    repo.commit({"cfg.py": f"import os\n{config}"})

    assert repo.json("check")["findings"][0]["citations"][0]["lines"] == [3, 3]
    assert "hunter2" not in stored(repo)
    repo.add_finding("cfg.py:2")
    assert "hunter2" in stored(repo)


@pytest.mark.parametrize(
    "token", [TOKEN, "AK" + "IA" + "Q7" * 8, "sk" + "-" + "a1" * 24], ids=["github", "aws", "model"]
)
def test_a_token_is_found_in_any_encoding(repo, token):
    japanese = f"会議のメモ、ア{token}です\n"
    saved = [japanese.encode(name) for name in ("utf-8", "shift_jis", "euc_jp", "utf-16", "utf-16-be", "utf-32-le")]
    saved += [f"é{token}é".encode("latin-1"), b"\x89PNG\0\0\x81 " + token.encode(), b"\0\1\x81" + saved[3]]

    for data in saved:
        error = repo.run("source", "add", "-", stdin=data, code=2).err
        assert " holds a" in error and token not in error
    repo.run("source", "add", "-", "--allow-secrets", stdin=saved[1])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("postgres://admin:hunter2@db/x", "postgres://admin:[secret]@db/x"),
        ("'redis://:p@ss@cache:6379', a@b", "'redis://:[secret]@cache:6379', a@b"),
        ("use gl" + "pat-" + "a1" * 15 + " here", "use [secret] here"),
        (f"a\n{KEY}\nb", "a\n" + "[secret]\n" * 5 + "b"),
        ('key = "' + KEY.replace("\n", "\\n") + '", b', 'key = "[secret]", b'),
    ],
)
def test_quoted_text_hides_secrets(text, shown):
    assert redacted(text) == redacted(shown) == shown


@pytest.mark.parametrize(
    "text", ["https://host:8080/a@b", "ssh://git@host:22/x", "db://u:${PASS}@h", "db://u:{password}@h", "db://u:%s@h"]
)
def test_an_address_without_a_password_is_left_alone(text):
    assert redacted(text) == text


NOTES = "Café crème\nsecond line\n"


@pytest.mark.parametrize(
    "data",
    [
        NOTES.encode() + b"\xe9\n",
        NOTES.encode("cp1252"),
        NOTES.replace("\n", "\r\n").encode("utf-16"),
        NOTES.encode("utf-8-sig"),
        b"one\r\ntwo\nthree\r\x1a",
        "会議のメモ\n".encode("shift_jis"),
        numbered(200_000).encode().replace(b"0\n", b"0\r\n"),
    ],
    ids=["mixed", "cp1252", "utf-16", "bom", "endings", "shift-jis", "large"],
)
def test_source_material_keeps_its_bytes(repo, tmp_path, data):
    id = repo.json("source", "add", "-", "--name", "notes.txt", stdin=data)["id"]
    repo.run("export", tmp_path / "out")

    assert repo.run("show", "--raw", id).stdout == data
    assert [file.read_bytes() for file in (tmp_path / "out").rglob("notes.txt")] == [data]


def test_a_source_has_the_id_of_its_text(repo):
    assert repo.json("source", "add", "-", stdin=NOTES.replace("\n", "\r\n").encode("utf-16"))["id"] == "s-w6shtixvnw"
