"""Time and memory to sync many new findings, each a commit of its own.

python -m benchmarks.sync_scale [--records 1000 10000]
"""

import argparse
import json
import subprocess
import sys

from benchmarks.sync_team import COMMAND, finding_arguments, have_converged, scratch, team

# From a small process of its own, since a child starts with its parent's peak memory.
METER = """
import resource, subprocess, sys, time
started = time.monotonic()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(f"{time.monotonic() - started:6.1f} s, {used.ru_utime + used.ru_stime:5.1f} s of CPU, {megabytes:4.0f} MB")
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, nargs="+", default=[1000, 10000])
    for size in parser.parse_args().records:
        with scratch() as folder:
            hub, (writer, reader) = team(folder, 2)
            reader.run(*finding_arguments("Pushed first, so that the writer has to re-create its commits"))
            reader.run("sync")
            claims = ([{"text": f"Claim {n}", "sources": [f"src/parser.py:{n % 100 + 1}"]}] for n in range(size))
            lines = (json.dumps({"summary": f"Finding {n}", "claims": each}) for n, each in enumerate(claims))
            writer.run("finding", "add", "--file", "-", stdin="\n".join(lines))
            for name, clone in (("send", writer), ("receive", reader), ("nothing new", reader)):
                print(f"{size:7,} {name:12}", end="", flush=True)
                subprocess.run([sys.executable, "-c", METER, *COMMAND, "sync"], cwd=clone.path, check=True)
            assert have_converged(hub, writer, reader)


if __name__ == "__main__":
    main()
