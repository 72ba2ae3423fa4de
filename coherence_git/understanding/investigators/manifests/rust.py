"""Cargo.toml."""

from coherence_git.understanding.investigators.manifests.documents import toml_document
from coherence_git.understanding.investigators.manifests.model import RUNTIME, Entry, Manifest

_GROUPS = {"dependencies": RUNTIME, "dev-dependencies": "development", "build-dependencies": "build"}


def read_cargo(text: str) -> Manifest:
    document = toml_document(text)
    tables: dict[tuple[str, ...], str] = {("workspace", "dependencies"): "workspace"}
    for prefix in ((), *(("target", target) for target in document.table("target"))):
        tables |= {(*prefix, table): group for table, group in _GROUPS.items()}
    dependencies = []
    for table, group in tables.items():
        for name, value in document.table(*table).items():
            version = document.entry(*table, name) or document.entry(*table, name, "version")
            is_optional = isinstance(value, dict) and value.get("optional")
            entry = Entry(name, "", document.line(*table, name), "optional" if is_optional else group)
            dependencies.append(entry._replace(value=version.value, value_line=version.line) if version else entry)
    programs = document.get("bin")
    package = document.entry("package", "name")
    return Manifest(
        "Rust crate",
        name=package,
        description=document.entry("package", "description"),
        requires=document.entry("package", "rust-version", name="Rust"),
        builder=Entry("builder", "Cargo", package.line if package else document.line("workspace")),
        commands=[
            Entry(
                str(program["name"]), str(program.get("path", "")), document.line_holding(str(program["name"]), "bin")
            )
            for program in (programs if isinstance(programs, list) else ())
            if isinstance(program, dict) and "name" in program
        ],
        dependencies=dependencies,
    )
