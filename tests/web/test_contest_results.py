"""What counts in a contest, and what its pages say about that."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support import SUM, eventually
from tests.teaching.test_stored_contest import store
from tests.web.contests import Client, make_contest, set_clock
from tests.web.serving import serving

pytestmark = pytest.mark.needs("containment")


def test_the_problems_page_agrees_with_the_scoreboard(workspace):
    tokens = make_contest(workspace, spec="name: Adding")
    store(workspace, "Ann", "WA", score=30.0, group_scores={"small": 30.0, "large": 0.0})
    store(workspace, "Ann", "WA", score=40.0, group_scores={"small": 0.0, "large": 40.0})
    store(workspace, None, "AC")
    set_clock(workspace, 200, "scoring: ioi")
    with serving(workspace, "--contest", "contest.yaml") as server:
        ann, organiser = Client(server, tokens["Ann"]), Client(server, "secret")
        late = ann.judged(SUM)
        set_clock(workspace, 10, "scoring: ioi")
        assert (late["verdict"], ann.board("score")) == ("AC", [("Ann", 70), ("Bob", 0)])
        assert b"does not count" in ann.ask(f"/submissions/{late['id']}").body
        for client in (ann, organiser):
            (problem,) = client.get("/api/problems")
            assert (problem["score"], problem["best"]["id"]) == (70, 2)
            page = client.ask("/").body.decode()
            assert all(text in page for text in ("0 of 1 solved", "small: 30 · large: 40", ">70 "))
            assert b">A. Adding</td>" in client.ask("/submissions").body


def test_a_running_contest_keeps_an_old_name_until_its_results_are_moved(workspace):
    tokens = make_contest(workspace, spec="")
    store(workspace, "Ann", "AC")
    with serving(workspace, "--contest", "contest.yaml") as server:
        ann = Client(server, tokens["Ann"])
        workspace.edit("people.csv", "Ann", "Anne")
        assert ann.board("solved") == [("Ann", 1), ("Bob", 0)]
        assert "--renamed Ann Anne" in server.process.log()
        workspace.run("standings", "contest.yaml", "--renamed", "Ann", "Anne")
        assert ann.board("solved") == [("Anne", 1), ("Bob", 0)]


def test_only_the_contests_languages_are_offered_and_taken(workspace):
    tokens = make_contest(workspace, spec="")
    set_clock(workspace, 10, "languages: [python]")
    with serving(workspace, "--contest", "contest.yaml") as server:
        ann = Client(server, tokens["Ann"])
        assert ann.ask("/problems/sum").body.count(b"data-endings") == 1
        for address in ("/api/submissions", "/api/runs"):
            for choice in ({"filename": "a.c"}, {"language": "c"}):
                refused = ann.post(SUM, address, **choice)
                assert (refused.status, b"not allowed" in refused.body) == (400, True)
        judged = ann.judged(f"#!/usr/bin/env pypy3\n{SUM}")
        assert (judged["language"], judged["verdict"]) == ("python", "AC")


@pytest.mark.needs("pypy")
def test_a_contests_python_is_pypy_for_an_icpc_package(workspace):
    tokens = make_contest(workspace, spec="")
    shutil.rmtree(workspace / "problems/sum")
    shutil.rmtree(workspace / "testdata")
    package = {"problem.yaml": "name: Sum", ".timelimit": "5"}
    package |= {"data/secret/1.in": "1 2", "data/secret/1.ans": "3"}
    workspace.write({f"problems/sum/{name}": text for name, text in package.items()})
    set_clock(workspace, 10, "languages: [python]")
    with serving(workspace, "--contest", "contest.yaml") as server:
        judged = Client(server, tokens["Ann"]).judged(SUM)
        assert (judged["language"], judged["verdict"]) == ("pypy", "AC")


@pytest.mark.needs("chromium")
@pytest.mark.xdist_group("browser")
def test_the_jury_is_told_of_a_judge_error_and_its_author_of_the_rejudge(workspace, open_page):
    tokens = make_contest(workspace, spec="name: Adding\nchecker: check.py")
    workspace.write({"problems/sum/check.py": "raise SystemExit(3)"})
    with serving(workspace, "--contest", "contest.yaml") as server:
        ann, bob, organiser = (Client(server, token) for token in (*tokens.values(), "secret"))
        assert ann.judged(SUM)["verdict"] == "JE"
        (notice,) = organiser.get("/api/contest")["notices"]
        assert "#1, by Ann, to A. Adding" in notice["text"]
        eventually(lambda: "the judge failed on submission 1" in server.process.log())

        workspace.edit("problems/sum/problem.yaml", "checker: check.py", "")
        organiser.ask("/api/rejudge", {"problem": "sum"})
        assert server.result(1)["verdict"] == "AC"
        assert organiser.get("/api/contest")["notices"] == bob.get("/api/contest")["notices"] == []

        page = open_page()
        page.goto(f"http://127.0.0.1:{server.port}/?token={tokens['Ann']}")
        expect(page.locator("#notices")).to_contain_text("judged again: JE became AC")
        page.get_by_role("button", name="Dismiss").click()
        page.reload()
        expect(page.locator("#clock")).to_contain_text("left")
        expect(page.locator("#notices a")).to_have_count(0)
