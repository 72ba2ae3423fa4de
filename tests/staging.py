"""Fixtures that are built once, and copied for each later test. Setting up a repository costs more than most tests."""

import shutil

_built = {}
_stages_so_far = {}


def stage(repo, build):
    """Leave `repo` and the repositories beside it as `build()` does, and return its result.

    The stages that came before it in this test are part of its key, so nothing but a stage may have changed them.
    """
    home = repo.path.parent
    key = _stages_so_far[home] = (*_stages_so_far.get(home, ()), build.__qualname__)
    if key not in _built:
        result, kept = build(), home.parent / f"stage-{len(_built)}"
        _copy_repositories(home, kept)
        _built[key] = result, kept, home
        return result
    result, kept, first_home = _built[key]
    for config in _copy_repositories(kept, home):
        config.write_text(config.read_text().replace(str(first_home), str(home)))
    return result


def _copy_repositories(source, target):
    """Returns the copies' config files."""
    configs = [*source.glob("*/.git/config"), *source.glob("*.git/config")]
    names = [config.relative_to(source) for config in configs]
    for folder in (name.parts[0] for name in names):
        shutil.rmtree(target / folder, ignore_errors=True)
        shutil.copytree(source / folder, target / folder)
    return [target / name for name in names]
