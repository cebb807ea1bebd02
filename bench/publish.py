"""Puts the tables that `./run bench` left in build-bench into docs/speed.md, each under the line that is its title."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
TABLE = re.compile(r"^(\S.*)\n\n((?:\|.*\n)+)", re.MULTILINE)
PEERS = re.compile("Jet|Sacado|Boost|CppAD|Adept|CasADi")
SUMMARY = "Geometric mean, and in brackets the worst row"
COMPILERS = {"GCC": "g++", "Clang": "clang++-22"}
FLAGS = {"native": "-O3-march=native", "v3": "-O2-march=x86-64-v3", "-O2": "-O2", "-O0": "-O0"}

Rows = list[list[str]]


def measured(build: str) -> dict[str, Rows]:
    path = ROOT / "build-bench" / build / "tables.md"
    text = path.read_text() if path.exists() else ""
    return {
        title: [[cell.strip() for cell in line.split("|")[1:-1]] for line in body.splitlines() if not line.startswith("|-")]
        for title, body in TABLE.findall(text)
    }


def markdown(rows: Rows) -> str:
    head, *body = (re.sub(" +", " ", f"| {' | '.join(row)} |\n") for row in rows)
    return "".join([head, "|---|" + "--:|" * (len(rows[0]) - 1) + "\n", *body])


def mean_and_worst(rows: Rows) -> str:
    return f"{rows[-1][-1]} ({min((row[-1] for row in rows[1:]), key=float)})"


def main() -> None:
    builds = {f"{name} {label}": measured(compiler + flags) for name, compiler in COMPILERS.items() for label, flags in FLAGS.items()}
    builds = {name: tables for name, tables in builds.items() if tables}
    page = (ROOT / "docs/speed.md").read_text()

    tables = {title: [list(row) for row in rows] for title, rows in builds["GCC native"].items()}
    for title, rows in builds["GCC -O2"].items():
        for row, ratio in zip(tables[title], ["at -O2", *(other[-1] for other in rows[1:])], strict=True):
            row.append(ratio)
    tables[SUMMARY] = [["", *builds]] + [
        [re.sub(r", (ns|µs|ms)\b.*", "", title), *(mean_and_worst(build[title]) if title in build else "" for build in builds.values())]
        for title, _ in TABLE.findall(page)
        if title in builds["GCC -O2"] and PEERS.search(" ".join(tables[title][0]))
    ]
    (ROOT / "docs/speed.md").write_text(TABLE.sub(lambda found: f"{found[1]}\n\n{markdown(tables[found[1]])}", page))


if __name__ == "__main__":
    main()
