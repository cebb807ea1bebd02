"""Draws docs/speed.svg from the tables of docs/speed.md: a bar for each geometric mean, and a line for its range."""

import math
import re
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).parent.parent / "docs"
LEFT, PER_DOUBLING, ROW = 520, 55, 22
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)


def column(table: str, heading: str) -> list[float]:
    head, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
    return [float(row[head.index(heading)]) for row in rows]


def tables(page: str) -> list[tuple[str, list[float]]]:
    """The title and the ratios, mean last, of each table that compares with other libraries."""
    found = re.findall(r"^(.+)\n\n(\|.*(?:Jet|Sacado|Boost|CppAD|Adept|CasADi).*\n(?:\|.*\n)+)", page, re.MULTILINE)
    return [
        (re.sub(r", (ns|µs|ms|s)\b[^,]*", "", title), column(body, "ratio"))
        for title, body in found
        if "geometric mean" in body
    ]


def place(ratio: float) -> float:
    return round(LEFT + PER_DOUBLING * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0]), 1)


def main() -> None:
    rows = tables((DOCS / "speed.md").read_text())
    height = ROW * (len(rows) + 2)
    parts = [f'<rect width="100%" height="100%" fill="white"/><text x="{LEFT}" y="14">Times as fast as the fastest peer, -O3 -march=native</text>']
    for tick in TICKS:
        parts.append(f'<path d="M{place(tick)} {ROW}V{height - ROW}" stroke="{"black" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{place(tick)}" y="{height - 6}" text-anchor="middle">{tick}</text>')
    for index, (title, (*each, mean)) in enumerate(rows):
        y = ROW * (index + 1.5)
        parts.append(f'<text x="{LEFT - 50}" y="{y + 4}" text-anchor="end">{escape(title)}</text>')
        parts.append(f'<text x="{LEFT - 8}" y="{y + 4}" text-anchor="end" font-weight="bold">{mean:.2f}</text>')
        parts.append(f'<path d="M{place(1)} {y}H{place(mean)}" stroke="{"#4a90c2" if mean >= 1 else "#d9804e"}" stroke-width="13"/>')
        parts.append(f'<path d="M{place(min(each))} {y}H{place(max(each))}" stroke="#333"/>')
    size = f'width="{place(TICKS[-1]) + 20}" height="{height}" font-family="sans-serif" font-size="12"'
    (DOCS / "speed.svg").write_text("\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
