"""Prints one of the public surfaces, a name to a line: `flags PROGRAM`, `c HEADER` or `python`."""

import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def flags(program: str, command: tuple[str, ...] = ()) -> Iterator[str]:
    """Each command with what it requires, and each flag with its named values and its default."""
    text = subprocess.run([program, *command, "--help"], capture_output=True, text=True, check=True).stdout
    name = " ".join([Path(program).name, *command])
    usage = re.findall(r"^Usage: (.*)", text, re.MULTILINE)[0]
    usage = re.sub(r"<[^>]*>", "<>", usage.replace(" [OPTIONS]", ""))
    # Where the last operand may be left out, the shorter form is promised too.
    shorter = re.sub(r" \[\w+\](\.\.\.)?$", "", usage)
    yield from (f"{form} (usage)" for form in dict.fromkeys([usage, shorter]))
    # An entry runs from its own line to the next that is indented as little.
    entries = re.findall(r"^ {2,6}([-<\[].*?)(?: {2,}(.*))?\n((?:(?: {7,}.*)?\n)*)", text, re.MULTILINE)
    for spelling, *lines in entries:
        about = " ".join(" ".join(lines).split())
        names = re.findall(r"(?<![\w<])--?[\w-]+", spelling) or ["<>"]
        takes = " <>" if spelling.startswith("-") and "<" in spelling else ""
        yield from (f"{name} {flag}{takes}" for flag in names if flag != "<>")
        values = re.findall(r" - ([\w-]+):", about.partition("Possible values:")[2])
        values += [
            one for some in re.findall(r"\[possible values: (.*?)\]", about) for one in some.split(", ")
        ]
        yield from (f"{name} {names[-1]} {value}" for value in values)
        yield from (f"{name} {names[-1]} {default}" for default in re.findall(r"\[default: \S+\]", about))
    # The program's own help has a heading for each job in place of "Commands".
    commands = text.partition("\nCommands:\n" if command else "\nUsage:")[2].partition("\nOptions:")[0]
    for below in re.findall(r"^  (?!help )([a-z]\S*)", commands, re.MULTILINE):
        yield from flags(program, (*command, below))


def c(header: str) -> Iterator[str]:
    """Each constant, type and function. A test holds the header to the library's source."""
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", Path(header).read_text(), flags=re.DOTALL)
    yield from re.findall(r"^#define \w+ .+", text, re.MULTILINE)
    code = re.sub(r'^(#.*|extern "C" \{|\} *)$', "", text, flags=re.MULTILINE)
    yield from (" ".join(declaration.split()) for declaration in re.findall(r"(?:\{[^}]*\}|[^;{])+;", code))


def python() -> Iterator[str]:
    """Each name in a public module's `__all__`, with its members and parameters."""
    package = importlib.import_module("lattisign")
    below = [found.name for found in pkgutil.iter_modules(package.__path__) if not found.name.startswith("_")]
    for module in [package, *(importlib.import_module(f"lattisign.{name}") for name in below)]:
        for name in module.__all__:
            yield from describe(f"{module.__name__}.{name}", getattr(module, name))


def describe(path: str, item: Any) -> Iterator[str]:
    yield path
    if inspect.isclass(item):
        yield from (f"{path} is {base.__name__}" for base in item.__mro__[1:-1])
        for name in vars(item):
            if not name.startswith("_"):
                yield from describe(f"{path}.{name}", getattr(item, name))
            elif name.startswith("__") and callable(getattr(item, name)):
                yield f"{path}.{name}"
    if callable(item):
        yield from parameters(path, item)


def parameters(path: str, function: Any) -> Iterator[str]:
    """The required ones share a line, so that one more of them counts as a loss."""
    try:
        found = list(inspect.signature(function).parameters.values())
    except ValueError:  # A class that callers cannot construct.
        return
    required = []
    for place, parameter in enumerate(found):
        name = f"{'*' if parameter.kind is parameter.KEYWORD_ONLY else place}: {parameter.name}"
        if parameter.default is parameter.empty:
            required.append(name)
        else:
            yield f"{path}({name}={parameter.default!r})"
    yield f"{path} requires ({', '.join(required)})"


if __name__ == "__main__":
    surfaces: dict[str, Any] = {"flags": flags, "c": c, "python": python}
    print("\n".join(sorted(set(surfaces[sys.argv[1]](*sys.argv[2:])))))
