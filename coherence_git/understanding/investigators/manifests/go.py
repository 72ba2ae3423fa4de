"""go.mod."""

from coherence_git.understanding.investigators.manifests.model import RUNTIME, Entry, Manifest


def read_go_mod(text: str) -> Manifest:
    name = requires = None
    dependencies = []
    block: list[str] = []
    for number, line in enumerate(text.split("\n"), start=1):
        statement, _, comment = line.partition("//")
        match [*block, *statement.replace("(", " ( ").replace('"', "").split()]:
            case [verb, "("]:
                block = [verb]
            case [_, ")"]:
                block = []
            case ["module", path]:
                name = Entry("module", path, number)
            case ["go", version]:
                requires = Entry("Go", version, number)
            case ["require", path, version]:
                group = "indirect" if comment.strip().startswith("indirect") else RUNTIME
                dependencies.append(Entry(path, version, number, group))
    return Manifest("Go module", name=name, requires=requires, dependencies=dependencies)
