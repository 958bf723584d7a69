"""Times two chordsim binaries in turn on the same work, and prints the ratio of their speeds."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

HERE = Path(__file__).resolve().parent

# What version 0.1.0 has unless it is told otherwise, so that both sides do the same work.
PLAIN = "ring.successors=1 routing.on_timeout=GiveUp routing.timeout=500ms routing.retries=0"
REROUTING = "ring.successors=8 routing.on_timeout=Reroute routing.via_successors=true"


def run(scenario: str, settings: str = "") -> list[str]:
    overrides = [word for setting in f"{PLAIN} {settings}".split() for word in ("--set", setting)]
    return ["run", str(HERE / scenario), "--json", "--jobs", "1", *overrides]


WORK = {
    "living": run("living.ron"),
    "churn": run(
        "living.ron",
        f'{REROUTING} maintenance.protocol=Zave2017 churn=(session:Exponential(mean:"1h"))',
    ),
    "frozen": run("frozen.ron"),
    "iterative": run("frozen.ron", "routing.style=Iterative"),
    "exponential": run("frozen.ron", 'network.latency=Exponential(mean:"50ms")'),
    "crashed": run("frozen.ron", f"{REROUTING} faults.crashed=0.1"),
    "million": run("frozen.ron", "ring.nodes=1e6"),
    "ten-million": run("frozen.ron", "ring.nodes=1e7 lookups.count=1e4"),
    "kademlia": ["run", str(HERE / "kademlia.ron"), "--json", "--jobs", "1"],
    "paper": ["run", "paper"],
    "check-trace": ["check", "traced.ron"],
    "check-matrix": ["check", "measured.ron"],
    "tracing": [*run("frozen.ron"), "--trace"],
    "tune": ["tune", "tune.ron", "--minimize", "maintenance.bytes_per_node_s"],
}


def write_trace(folder: Path) -> None:
    """10^6 dated rows, of 5,000 hosts that come and go."""
    draw, start, is_up = random.Random(1), datetime(2024, 1, 1), [False] * 5_000
    with open(folder / "trace.csv", "w") as file:
        file.write("time,node,event\n")
        for row in range(10**6):
            host = row if row < len(is_up) else draw.randrange(100, len(is_up))
            is_up[host] = not is_up[host]
            time = start + timedelta(seconds=max(0, row - len(is_up) + 1))
            file.write(f"{time},host-{host},{'join' if is_up[host] else 'leave'}\n")
    scenario = '(ring: (nodes: 5000, successors: 8), maintenance: (), churn: (trace: "trace.csv"))'
    (folder / "traced.ron").write_text(scenario)


def write_matrix(folder: Path) -> None:
    """The delays between 2,500 hosts."""
    draw, hosts = random.Random(1), range(2_500)
    with open(folder / "matrix.csv", "w") as file:
        for source in hosts:
            cells = ("0" if to == source else f"{draw.uniform(5, 200):.3f}" for to in hosts)
            file.write(",".join(cells) + "\n")
    (folder / "measured.ron").write_text('(network: (latency: Matrix(file: "matrix.csv")))')


def write_tuning(folder: Path) -> None:
    text = (HERE.parent / "scenarios" / "tune.ron").read_text()
    spelt_out = "routing: (on_timeout: Reroute, via_successors: true, "
    (folder / "tune.ron").write_text(text.replace("routing: (", spelt_out))


INPUTS = {"check-trace": write_trace, "check-matrix": write_matrix, "tune": write_tuning}


def measure(binary: Path, name: str, folder: Path) -> tuple[float, int]:
    """CPU seconds, or for Kademlia those of 10^6 messages, and the peak bytes."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        child = subprocess.Popen([binary, *WORK[name]], cwd=folder, stdout=out, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        out.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{binary} failed on {name}: {errors.read().decode()}")
        seconds = usage.ru_utime + usage.ru_stime
        if name == "kademlia":
            seconds /= json.load(out)["points"][0]["metrics"]["messages.total"] / 1e6
        return seconds, usage.ru_maxrss * 1024


def compare(old: Path, new: Path, name: str, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / side for side in ("old", "new")]
        for folder in folders:
            folder.mkdir()
            if name in INPUTS:
                INPUTS[name](folder)
        pairs = [
            (measure(old, name, folders[0]), measure(new, name, folders[1])) for _ in range(rounds)
        ]
    ratio = statistics.median(before[0] / after[0] for before, after in pairs)
    before, after = (min(side) for side in zip(*pairs, strict=True))
    print(
        f"{name:<13} {ratio:5.2f} times as fast: {after[0]:.2f} s against {before[0]:.2f}, "
        f"and {after[1] / 1e6:.0f} MB against {before[1] / 1e6:.0f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(WORK)}; by default all")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.work) - set(WORK):
        parser.error(f"there is no work called {unknown.pop()}")
    for name in arguments.work or WORK:
        rounds = 1 if name in ("paper", "tune") else arguments.rounds
        compare(arguments.old.resolve(), arguments.new.resolve(), name, rounds)


if __name__ == "__main__":
    main()
