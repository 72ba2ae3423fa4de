#!/bin/sh
# Called by git's hooks with the hook's name and its arguments: spool the event, start one detached worker, exit 0.
# Only pre-commit can fail. Everything before the worker starts is on the commit's clock, so it uses shell builtins.

python=@PYTHON@
event=$1
set +eu

git_dir=${GIT_DIR:-.git}
[ -f "$git_dir/HEAD" ] || git_dir=$(git rev-parse --git-dir 2>/dev/null) || exit 0
common_dir=$git_dir
if [ -f "$git_dir/commondir" ]; then
    IFS= read -r common_dir <"$git_dir/commondir"
    case $common_dir in /*) ;; *) common_dir=$git_dir/$common_dir ;; esac
fi
state=$common_dir/coherence

# -P keeps the repository's own files off Python's import path.
if [ -x "$python" ]; then
    set -- "${2-}" "$python" -P -m coherence_git
elif command -v git-coherence >/dev/null 2>&1; then
    set -- "${2-}" git-coherence
else
    set -- "${2-}"
fi
argument=$1
shift

if [ "$event" = pre-commit ]; then
    [ $# -gt 0 ] || exit 0
    staged=$(git diff-index --cached --name-only --diff-filter=d \
        "$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)" -- \
        ':(glob)**/checkpoints/**/chk-*.md' ':(glob)**/checkpoints/**/INDEX.md')
    # Python starts only for a staged checkpoint, or in a store that has rules to check before a commit.
    [ -n "$staged$(git ls-tree refs/heads/coherence/data records/binding records/guard 2>/dev/null)" ] || exit 0
    # Python itself exits 1 when the package is gone, so a refusal has a status of its own.
    "$@" hook pre-commit
    [ $? -ne 10 ]
    exit
fi

# A rebase is handled once, by the post-rewrite at its end. An aborted one leaves nothing.
if [ -d "$git_dir/rebase-merge" ] || [ -f "$git_dir/rebase-apply/rebasing" ]; then
    [ "$event $argument" = "post-rewrite rebase" ] || exit 0
fi

IFS= read -r head <"$git_dir/HEAD"
if [ "$head" = "ref: refs/heads/.invalid" ]; then # reftable
    head=$(git symbolic-ref -q HEAD || git rev-parse HEAD)
fi

[ -d "$state/spool" ] || command -p mkdir -p "$state/spool" 2>/dev/null || exit 0
{
    printf 'head %s\n' "${head#ref: }"
    if [ "$event" = post-rewrite ]; then
        while read -r old new _; do printf 'rewrite %s %s\n' "$old" "$new"; done
    fi
    echo end
} 2>/dev/null >>"$state/spool/$$"
[ $# -gt 0 ] || exit 0

if [ "$(git config --type=bool coherence.wait 2>/dev/null)" = true ]; then
    "$@" hook work --wait </dev/null
    exit 0
fi

# A live worker looks at the spool once more after it has removed this file.
if [ -s "$state/worker.pid" ] && read -r pid <"$state/worker.pid" && kill -0 "$pid"; then exit 0; fi 2>/dev/null

# A caller that captures git's output waits for every descriptor that a child has inherited.
if command -v setsid >/dev/null 2>&1; then session=setsid; else session=; fi
exec </dev/null >/dev/null 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
# shellcheck disable=SC2016
$session /bin/sh -c 'echo $$ >"$0"; exec "$@" hook work' "$state/worker.pid" "$@" &
exit 0
