"""Each tutorial, followed step by step in an empty folder, shows what its page says.

The steps use the `memtend` and `python` beside this interpreter, so the same test checks an installed wheel.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIALS = sorted((Path(__file__).parent.parent / "docs/tutorials").glob("*.md"))


class Reader:
    def __init__(self, folder):
        self.folder, self.output, self.ids = folder, "", {}
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("MEMTEND_")}
        self.environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(self, *command):
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        self.output = done.stdout
        # Of the commands that it suggests, the reader takes the first.
        self.ids |= dict(reversed(re.findall(r"memtend \w+ (plan-|refine-)(\w+)", self.output)))

    def type(self, line):
        words = shlex.split(re.sub(r"(plan-|refine-)…", lambda found: found[1] + self.ids[found[1]], line))
        if words[0] == "export":
            self.environment |= dict(word.split("=") for word in words[1:])
        else:
            self.run(*words)

    def sees(self, shown):
        """Each line of the page stands in the output, in order, where … is any text."""
        pieces = (re.escape(piece.strip()) for piece in re.split(r"[…\n]", shown) if piece.strip())
        assert re.search(".*?".join(pieces), self.output, re.S), f"the page shows\n{shown}\nbut it gave\n{self.output}"


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_reader_sees_what_the_page_shows(page, tmp_path):
    reader = Reader(tmp_path)
    for before, language, block in re.findall(r"(.*?)^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
        if language == "markdown":
            (tmp_path / re.findall(r"Save this as `(.*?)`", before)[0]).write_text(block, encoding="utf-8")
        elif language == "python":
            reader.run(sys.executable, "-c", block)
        elif language == "text":
            assert reader.output == block
        else:
            for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, _, shown = step.partition("\n")
                reader.type(command)
                reader.sees(shown)
