"""The guides' commands do what the guides say."""

import pytest

from tests.guides import follow
from tests.support import ROOT
from tests.web.serving import serving


@pytest.mark.slow
def test_setting_a_problem(workspace):
    _, _, verified, weak, _, audited, _ = follow(workspace, "setting.md")
    assert "TLE on any, 30 points" in verified
    assert "has n at its lower bound" in weak
    assert "mutant" in weak
    assert "lower bound" not in audited


@pytest.mark.slow
def test_solving_a_problem(workspace):
    added, tested, ran, debugged, _, bundled = follow(workspace, "solving.md")
    guide = (ROOT / "docs/solving.md").read_text()
    assert "a-1.ans (1 line)" in added
    assert "sum.hpp:8:1: warning: control reaches end of non-void function" in tested
    assert all(f"{line}\n" in guide for line in ran.splitlines()[:1] + debugged.splitlines()[-3:-1])
    assert "warning" not in bundled


@pytest.mark.slow
@pytest.mark.needs("containment")
def test_holding_a_contest(workspace):
    workspace.run("new", "two-sum")
    follow(workspace, "teaching.md")
    assert "Team Blue" in (workspace / "standings.html").read_text()
    token = (workspace / "tokens.csv").read_text().split(",")[-1].strip()
    with serving(workspace, "--contest", "contest.yaml", "--url", "https://a.example") as server:
        headers = {"Authorization": f"Bearer {token}", "Host": "a.example"}
        assert b"Team Blue" in server.ask("/", headers=headers).body
        assert server.ask("/", headers=headers | {"Host": "b.example"}).status == 403
