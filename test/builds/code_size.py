"""Usage: code_size.py DRIVER BY_HAND

Two builds of one program. A driver that inlined every path through the program's calls would be far larger, and take as
much longer to compile. The search for limits is left out: it works on plain numbers, and is the same in every program.
"""

import subprocess
import sys


def bytes_on_duals(library: str) -> int:
    symbols = subprocess.check_output(["nm", "--demangle", "--size-sort", library], text=True).splitlines()
    return sum(int(symbol.split()[0], 16) for symbol in symbols if "Dual<" in symbol or "slope(" in symbol)


driver, by_hand = map(bytes_on_duals, sys.argv[1:])
print(f"{driver} bytes through the driver, {by_hand} by hand")
sys.exit(driver > 5 * by_hand)
