from coherence_git.checkpoints import content, index, recalling, transfer
from coherence_git.checkpoints.document import parse
from coherence_git.checkpoints.validation import validate_bytes
from tests.checkpoints.samples import CHECKPOINT, saved_forms

INDEX = index.render([content.outline(parse(CHECKPOINT))]).replace("Build the form and", "In my own words:")
FINISHED = CHECKPOINT + "\n## Completion\n\n- **Outcome**: Shipped\n- **Learnings**: Start small\n"
FILES = {
    "checkpoints/active/chk-login.md": saved_forms()["utf-16"],
    "checkpoints/active/INDEX.md": INDEX.encode(),
    "checkpoints/archive/.archive-marker": b"",
    "checkpoints/archive/chk-old.v2.md": FINISHED.replace("chk-login", "chk-old").encode(),
    "checkpoints/archive/chk-plain.md": CHECKPOINT.replace("chk-login", "chk-plain").encode(),
    "checkpoints/archive/delta-001-002.md": b"# Delta: two vs one\n",
    "checkpoints/sketch.png": b"\x89PNG\x00\xff",
}


def test_import_then_export_loses_nothing(site):
    for name, data in FILES.items():
        site.outside(name, data)
    with site.workspace() as workspace:
        top, warnings = site.path.parent / "outside", []
        assert transfer.import_folder(workspace, top, warnings.append) == {"checkpoints": 3, "checkpoint_files": 4}
        assert "old stand-alone delta file" in warnings[0]
        assert dict(transfer.export_files(workspace)) == FILES
        assert transfer.import_folder(workspace, top / "checkpoints") == {"checkpoints": 0, "checkpoint_files": 0}
        assert [(each.checkpoint, each.text) for each in recalling.learnings(workspace)] == [("chk-old", "Start small")]


def test_all_text_survives_a_delta_and_export(login):
    login.commit({"src/auth/more.py": "a\n"}, "More")
    login.do("delta", "--decision", "Another")
    with login.workspace() as workspace:
        files = dict(transfer.export_files(workspace))
        assert len(recalling.resume(workspace, 1000).text) <= 1000
        assert len(recalling.resume(workspace, 100).text) <= 100
    assert set(CHECKPOINT.split("\n")) <= set(files["checkpoints/active/chk-login.md"].decode().split("\n"))
    assert all(validate_bytes(data, name).valid for name, data in files.items() if name.endswith(".md"))
