"""Usage: check.py SOURCE COMPILER...

Each `#ifdef NAME  // text` in SOURCE holds a mistake. With NAME defined, the first error must match the text.
"""

import re
import subprocess
import sys
from pathlib import Path


def first_error(compiler: list[str], source: str, name: str) -> str:
    command = [*compiler, "-fsyntax-only", "-Wfatal-errors", f"-D{name}", source]
    output = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    return next((line for line in output.splitlines() if "error:" in line), "it compiles")


def main(source: str, *compiler: str) -> int:
    cases = re.findall(r"^#ifdef (\w+) +// (.+)$", Path(source).read_text(), re.MULTILINE)
    failures = 0
    for name, expected in cases:
        error = first_error(list(compiler), source, name)
        if not re.search(expected, error):
            failures += 1
            print(f"{name}: expected '{expected}', but: {error}")
    print(f"{len(cases) - failures} of {len(cases)} mistakes are refused as expected")
    return 0 if cases and not failures else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
