"""The executable. An agent's hook runs on every tool call, so it is answered before click is imported."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:2] == ["agent", "hook"] and not {"-h", "--help"}.intersection(arguments):
        from coherence_git.agents.hook import run_hook

        run_hook(always_print="--json" in arguments)
    else:
        from coherence_git.cli.main import main as run_command

        run_command()
