"""The examples of the README and the manual, as they are written there."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "../../docs/python.md"])
def test_the_examples_run(page: str) -> None:
    blocks = re.findall(r"^```python\n(.*?)^```$", (PACKAGE / page).read_text("utf-8"), re.M | re.S)
    assert blocks
    Path("page.py").write_text("\n".join(blocks), "utf-8")
    subprocess.run([sys.executable, "-W", "error::UserWarning", "page.py"], check=True)
