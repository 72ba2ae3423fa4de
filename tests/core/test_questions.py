def ask(repo, text, priority):
    return repo.json("question", "add", text, "--priority", priority)["id"]


def answer_partly(repo, question, summary):
    repo.add_finding("README.md:1", summary=summary, options=("--answers", question, "--status", "partial"))


def test_the_next_question_goes_by_priority_then_attempts_then_recency(repo):
    first = repo.json("question", "next")
    assert first["text"] == "What is this project, and where are its entry points?"
    low, older, newer, tried = (ask(repo, *q) for q in zip("ABCD", ["low", "medium", "medium", "medium"], strict=True))
    answer_partly(repo, tried, "A start")

    assert [question["id"] for question in repo.questions()] == [first["id"], newer, older, tried, low]


def test_three_partial_answers_make_a_question_hard(repo):
    question = repo.json("question", "next")["id"]
    for summary in "ABC":
        answer_partly(repo, question, summary)

    assert repo.json("question", "next") == {"id": None}
    assert [hard["id"] for hard in repo.questions(status="hard")] == [question]
    repo.add_finding("README.md:1", options=("--answers", question))
    assert len(repo.questions(status="answered")[0]["findings"]) == 4


def test_a_waiting_question_is_not_repeated_but_a_closed_one_can_be_asked_again(repo):
    first = ask(repo, "Why three retries?", "low")
    assert ask(repo, "why  three retries", "low") == first

    repo.run("question", "close", first, "--reason", "Not now")

    assert ask(repo, "Why three retries?", "low") != first


def test_init_is_idempotent_from_anywhere(repo):
    tip = repo.data_tip
    repo.git("worktree", "add", "-q", "../linked")

    for folder in ("", "src", "../linked"):
        assert repo.json("init", "--no-hooks", folder=folder)["store"] == "kept"
    assert repo.data_tip == tip


def test_a_clone_continues_from_the_remote_and_gets_its_notes(repo):
    finding = repo.add_finding("README.md:1")
    clone = repo.clone("clone")
    assert (clone.json("status")["findings"], clone.data_tip) == (1, ""), "reading writes nothing"

    assert clone.json("init", "--no-hooks")["store"] == "continued"

    assert (clone.data_tip, clone.note(kind="finding")[0]["id"]) == (repo.data_tip, finding)
