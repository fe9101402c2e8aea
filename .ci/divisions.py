"""Fails if optimised code divides anywhere but in the functions known to divide public lengths.

A division's time depends on its operands. Arguments are the compiled libraries to scan.
"""

import re
import subprocess
import sys

# The first two split or count batches, and the others find the length of zipped iterators.
PUBLIC = re.compile(
    r"lattisign::(threads|signature)::|ZipImpl<A,B>>::new$|TrustedRandomAccessNoCoerce::size$"
)


def dividing_functions(library: str) -> tuple[int, set[str]]:
    """How many functions there are, and the names of those that divide."""
    command = ["objdump", "--disassemble", "--reloc", "--demangle", "--no-show-raw-insn", library]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    functions = re.findall(r"^[0-9a-f]+ <(.*)>:\n((?:.+\n)*)", listing, flags=re.MULTILINE)
    division = re.compile(r"\t(?:[isu]?div[bwlq]?|v?div[sp][sd])\s|__u?(?:div|mod)[dt]i3")
    return len(functions), {name for name, body in functions if division.search(body)}


def main() -> None:
    dividing: set[str] = set()
    for library in sys.argv[1:]:
        count, names = dividing_functions(library)
        if count == 0:
            sys.exit(f"{library} holds no machine code")
        dividing |= names
    if not dividing:
        sys.exit("the scan missed even the divisions of public lengths")
    if unexpected := sorted(name for name in dividing if not PUBLIC.search(name)):
        sys.exit("unexpected divisions in:\n  " + "\n  ".join(unexpected))
    print(f"divisions: {len(dividing)} functions, all on public lengths")


if __name__ == "__main__":
    main()
