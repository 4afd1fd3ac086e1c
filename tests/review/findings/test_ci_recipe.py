"""Runs the recipe as docs/findings.md prints it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.review.findings.builders import line
from tests.support.claude_server import message

RECIPE = (Path(__file__).parents[3] / "docs" / "findings.md").read_text(encoding="utf-8").partition("## In CI")[2]
ISSUE_TOKEN = """
from reservo_site.accounts import models, tokens
print(tokens.issue(models.User.objects.create_user("ci"), "CI")[1])
"""
CHANGE = """
set -eu
commit() { git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m "$1"; }
git init -q && commit Start && git branch start
echo "import os" > pay.py && git add pay.py && commit Change
"""


def blocks(language):
    return "\n".join(re.findall(f"```{language}\n(.*?)```", RECIPE, re.S))


def test_the_recipe_sends_a_review_and_a_linters_log(site, claude_server, tmp_path):
    site.start()
    claude_server.script(message({"findings": [line(repository=None)]}))
    checkout = tmp_path / "checkout"
    checkout.mkdir()
    (checkout / "review.py").write_text(blocks("python"))
    env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "RESERVO_URL": site.url,
        "RESERVO_TOKEN": site.run("shell", "-c", ISSUE_TOKEN).stdout.split()[-1],
        "ANTHROPIC_API_KEY": claude_server.key,
        "ANTHROPIC_BASE_URL": claude_server.url,
        "BASE": "start",
        "REPOSITORY": "acme/shop",
    }
    sent = subprocess.run(["sh", "-c", CHANGE + blocks("sh")], cwd=checkout, env=env, capture_output=True, text=True)
    assert sent.returncode == 0, sent.stdout + sent.stderr
    assert "absolute path" not in sent.stdout
    [report] = site.json("findings", "report", "--repository", "acme/shop", "--json")
    assert {"secret", "F401"} <= {pattern["detected_pattern"] for pattern in report["patterns"]}
