"""package.json."""

from coherence_git.understanding.investigators.manifests.documents import json_document
from coherence_git.understanding.investigators.manifests.model import RUNTIME, Manifest

_GROUPS = {
    "dependencies": RUNTIME,
    "peerDependencies": "peer",
    "optionalDependencies": "optional",
    "devDependencies": "development",
}


def read_package_json(text: str) -> Manifest:
    document = json_document(text)
    name = document.entry("name")
    # A lone `bin` is installed under the package's name, without its scope.
    command = name and document.entry("bin", name=name.value.rpartition("/")[2])
    exports = (document.entry("main"), document.entry("module"), document.entry("exports"))
    return Manifest(
        "npm package",
        name=name,
        description=document.entry("description"),
        requires=document.entry("engines", "node", name="Node.js"),
        builder=document.entry("packageManager"),
        commands=[command] if command else document.entries("bin"),
        exports=list(filter(None, (*exports, document.entry("exports", ".", name="exports")))),
        scripts=document.entries("scripts"),
        dependencies=[e._replace(group=group) for table, group in _GROUPS.items() for e in document.entries(table)],
    )
