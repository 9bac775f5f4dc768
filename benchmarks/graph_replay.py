"""Replay of a graph against submitting its work separately: `python benchmarks/graph_replay.py`."""

import subprocess
from pathlib import Path

import programs


def measure(program: str) -> None:
    output = subprocess.check_output([program], env=programs.environment(), text=True)
    print(f"{'microseconds a node':<24}{'separate':>10}{'graph':>10}{'ratio':>8}  target")
    for nodes, name, *times in map(str.split, output.splitlines()):
        for until, pair in (("submitted", times[:2]), ("finished", times[2:])):
            separate, graph = map(float, pair)
            label = f"{nodes} {name}, {until}"
            print(f"{label:<24}{separate:>10.2f}{graph:>10.2f}{graph / separate:>8.2f}  below 1")


if __name__ == "__main__":
    programs.main(Path(__file__).with_suffix(".hip"), measure)
