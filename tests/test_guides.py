"""The guides' commands do what the guides say."""

import pytest

from tests.guides import follow


@pytest.mark.slow
def test_setting_a_problem(workspace):
    _, _, verified, weak, _, audited, _ = follow(workspace, "setting.md")
    assert "TLE on any, 30 points" in verified
    assert "has n at its lower bound" in weak
    assert "mutant" in weak
    assert "lower bound" not in audited
