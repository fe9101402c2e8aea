import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/datasets.md", "docs/parquet.md"])
def test_the_examples_run(page, tmp_path):
    text = (Path(__file__).parents[3] / page).read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)
    assert examples
    if page != "README.md":
        commands = "".join(re.findall(r"^```sh\n(?!pip )(.*?)^```", text, flags=re.MULTILINE | re.DOTALL))
        subprocess.run(["bash", "-ec", commands], cwd=tmp_path, check=True)
    subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, check=True)
