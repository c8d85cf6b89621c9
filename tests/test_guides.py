"""The guides' commands do what the guides say."""

import pytest

from tests.guides import follow
from tests.support import ROOT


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
