"""The manual's shell commands, as they are printed. `.ci/full` has those that build or install, and the lab's."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FILES = "a.txt b.txt app.tar.gz audit.log claims.jsonl notes report.pdf photos/1.jpg src/main.c dist/app"
PRELUDE = """
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
curl() { command curl --silent --fail --noproxy '*' "$@"; }
await_server() { until [ -s keys/token ] && (: </dev/tcp/127.0.0.1/8200) 2>/dev/null; do sleep 0.1; done; }
lab() { lattisign-lab "$@" --quick; }
"""
SIGNER = """
export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git init -q
git config user.name Builds
git config user.email builds@example.com
lattisign keygen -o root.key
lattisign cert root -k root.key --subject Root -o root.crt
"""


@pytest.mark.parametrize(
    ("page", "before"),
    [
        ("README.md", ""),
        ("docs/program.md", "lattisign keygen -o my.key"),
        ("docs/releases.md", ""),
        ("docs/tokens.md", ""),
        ("docs/log.md", ""),
        ("docs/publishing.md", ""),
        ("docs/keys.md", ""),
        ("docs/service.md", ""),
        ("docs/remote.md", ""),
        ("docs/certificates.md", ""),
        ("docs/envelopes.md", SIGNER),
        ("docs/mlwr.md", ""),
        ("docs/compact.md", ""),
        ("docs/papers.md", ""),
    ],
)
def test_the_commands_run(page, before):
    for path in map(Path, FILES.split()):
        path.parent.mkdir(exist_ok=True)
        path.write_text('{"n":1}\n{"n":2}\n')
    text = (ROOT / page).read_text("utf-8")
    blocks = re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    table = text.partition("| I want to |")[2].partition("\n\n")[0]
    blocks += [f"{command}\n" for command in re.findall("`(lattisign .*?)`", table)]
    script = "".join(blocks).replace("cargo run --release -p lattisign-lab --", "lab")
    script = re.sub(r"^cargo .*\n", "", script, flags=re.MULTILINE)
    script = re.sub(r"^(lattisign serve .*&.*)", r"\1\nawait_server", script, flags=re.MULTILINE)
    script = re.sub(r"^(.*) # fails.*", r"code=0; \1 || code=$?; [ $code = 1 ]", script, flags=re.MULTILINE)
    assert re.search("^(lattisign|lab) ", script, re.MULTILINE)

    folders = [Path(os.environ[name]).parent for name in ["LATTISIGN", "OPENSSL"]]
    subprocess.run(
        ["bash", "-exo", "pipefail", "-c", f"{PRELUDE}{before}\n{script}"],
        env=os.environ | {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])},
        check=True,
        timeout=600,
    )


def test_each_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    pages = [page for pattern in ["*.md", "docs/*.md", "*/README.md"] for page in ROOT.glob(pattern)]
    links = [(page, link) for page in pages for link in re.findall(r"]\(([^):]+)\)", page.read_text("utf-8"))]
    assert len(links) > 100
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{page.name}: {link}"
