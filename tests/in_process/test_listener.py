from coherence_git.cli.main import run


def test_a_command_that_a_script_starts_is_a_call_with_its_streams_and_exit_code(repo, listener, monkeypatch):
    calls = []
    monkeypatch.setattr("tests.in_process.listener.run", lambda arguments: (calls.append(arguments), run(arguments))[1])
    script = "cd src; echo '{' | git coherence finding add --file - --json"

    real = repo.spawn("sh", "-c", script)
    called = repo.spawn("sh", "-c", script, env=listener)

    assert calls == [["finding", "add", "--file", "-", "--json"]]
    assert called == real and real.code == 2 and real.json["error"] in real.err
