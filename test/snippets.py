"""Usage: snippets.py ROOT OUTPUT DEPFILE

Turns the C++ snippets of the README and the manual into test cases. A `text` block right after one is its output.
A snippet's leading definitions (`template`, `struct`, `using`, or a function) stand outside its test case.
"""

import json
import re
import sys
from pathlib import Path

SNIPPET = re.compile(r"```cpp\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
DEFINITION = re.compile(r"template|struct|using|//|\w[\w:<>]* \w+\(.*\) \{")
PRELUDE = """
#include <doctest/doctest.h>
#include <iostream>
#include <sstream>
#include <fluxion/fluxion.hpp>
using fluxion::Dual;
static std::string printed_by(void (*snippet)()) {
  std::ostringstream out;
  std::ios format(nullptr);
  format.copyfmt(std::cout);
  auto* screen = std::cout.rdbuf(out.rdbuf());
  snippet();
  std::cout.rdbuf(screen);
  std::cout.copyfmt(format);
  return out.str();
}
"""


def test_case(name: str, code: str, output: str) -> str:
    code = re.sub(r"^#include.*\n", "", code, flags=re.MULTILINE).strip()
    if "int main()" in code:
        body = code.replace("int main()", "void run()")
    else:
        paragraphs = code.split("\n\n")
        count = next((i for i, text in enumerate(paragraphs) if not DEFINITION.match(text)), len(paragraphs))
        body = "\n".join([*paragraphs[:count], "void run() {", *paragraphs[count:], "}"])
    check = f"CHECK(printed_by({name}::run) == {json.dumps(output)});"
    return f'namespace {name} {{\n{body}\n}}\nTEST_CASE("{name}") {{ {check} }}\n'


def main(root: str, output: str, depfile: str) -> None:
    pages = [Path(root, "README.md"), *sorted(Path(root, "docs").glob("*.md"))]
    includes: dict[str, None] = {}
    cases = []
    for page in pages:
        for number, (code, shown) in enumerate(SNIPPET.findall(page.read_text())):
            includes.update(dict.fromkeys(re.findall(r"^#include.*", code, re.MULTILINE)))
            cases.append(test_case(f"{page.stem.replace('-', '_')}_{number}", code, shown))
    Path(output).write_text("\n".join([PRELUDE, *includes, *cases]))
    Path(depfile).write_text(f"{output}: {' '.join(map(str, [*pages, Path(root, 'docs')]))}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
