"""Usage: code_size.py DRIVER BY_HAND

Two builds of one program. A driver that inlined every path through the program's calls would be far larger, and take as
much longer to compile.
"""

import sys
from pathlib import Path

driver, by_hand = (Path(name).stat().st_size for name in sys.argv[1:])
print(f"{driver} bytes through the driver, {by_hand} by hand")
sys.exit(driver > 5 * by_hand)
