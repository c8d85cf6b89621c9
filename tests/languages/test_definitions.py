"""How judge.yaml changes the built-in languages, and which language a program is then in."""

import pytest

from judge.core.diagnostics import BadInput
from judge.core.programs import Program
from judge.languages.catalog import built_in, load_catalog
from judge.languages.language import Debugging, Guard, Language
from judge.parsing.yaml_files import YamlReader

BUILT_IN = built_in(YamlReader())


@pytest.fixture
def load(tmp_path):
    def load(languages):
        (tmp_path / "judge.yaml").write_text(f"languages: {{{languages}}}")
        return load_catalog(tmp_path / "judge.yaml", YamlReader())

    return load


def test_nested_keys_keep_their_siblings(load):
    cpp, usual = load("cpp: {debug: {env: {X: 1}}}").named("cpp"), BUILT_IN.named("cpp")
    assert (cpp.debug.build, cpp.debug.checks) == (usual.debug.build, usual.debug.checks)
    assert cpp.debug.env == usual.debug.env | {"X": "1"}
    go = load("go: {env: {X: 1}, build_env: {X: 2}, guard: {env: {X: 3}}}").named("go")
    assert (go.env["GOMEMLIMIT"], go.build_env["GOCACHE"]) == ("{memory}MiB", "{cache}")
    assert go.guard.env == {"GOTRACEBACK": "crash", "X": "3"}


def test_a_guard_follows_a_new_run_command_when_another_of_its_keys_changes(load):
    guard = load("python: {run: 'py -O {source}', guard: {env: {X: 1}}}").named("python").guard
    assert guard.run == ("py", "-O", "{dir}/judge_guard.py", "{source}")
    assert guard.files == BUILT_IN.named("python").guard.files


def test_null_removes_a_variable_and_an_empty_map_everything(load):
    env = load("python: {env: {PYTHONHASHSEED: null, X: ''}}").named("python").env
    assert env == {"PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1", "X": ""}
    python = load("python: {env: {}, guard: {}, debug: null}").named("python")
    assert (python.env, python.guard, python.debug) == ({}, Guard(), Debugging())


@pytest.mark.parametrize("id", ["ruby", "haskell", "shell", "cpp17"])
def test_a_users_own_definition_of_a_later_language_is_not_mixed_with_ours(load, id):
    catalog = load(f"{id}: {{extensions: .x, run: 'x {{source}}'}}, cpp: {{name: Mine}}")
    assert catalog.named(id) == Language(id, id, (".x",), run=("x", "{source}"))


def test_a_later_language_can_still_be_changed(load):
    usual = BUILT_IN.named("ruby")
    assert load("ruby: {options: --yjit}").named("ruby").guard == usual.guard
    ruby = load("ruby: {like: ruby, run: 'jruby {source}'}").by_ending("a.rb")
    assert (ruby.build, ruby.guard.run[0]) == (usual.build, "jruby")


@pytest.mark.parametrize(
    ("languages", "name", "id"),
    [
        ("fp: {extensions: .pas, run: x}, pascal: {name: Pascal}", "a.pas", "fp"),
        ("ruby: {run: x}", "a.rb", "ruby"),
        ("cpp17: {env: {X: 1}}, fast: {like: cpp}", "a.cpp", "cpp"),
        ("cpp23: {extensions: .cpp}", "a.cpp", "cpp23"),
    ],
)
def test_which_language_has_an_ending(load, languages, name, id):
    assert load(languages).by_ending(name).id == id


def test_a_standard_follows_its_language(load):
    cpp17 = load("cpp: {build: 'clang++ -std=c++20 {source}'}").named("cpp17")
    assert cpp17.build == ("clang++", "{source}", "-std=gnu++17")
    assert (cpp17.name, cpp17.package_code) == ("C++17", "cpp")


@pytest.mark.parametrize(
    ("files", "id"),
    [
        ("a.cpp build.sh", "cpp"),
        ("a.py main.sh", "python"),
        ("a.hs run.sh", "haskell"),
        ("a.cpp plot.rb", "cpp"),
        ("main.rb plot.php", "ruby"),
        ("main.sh lib.sh", "shell"),
        ("Main.hs gen.py", None),
    ],
)
def test_a_folders_language_is_not_that_of_its_scripts(tmp_path, files, id):
    for name in files.split():
        (tmp_path / name).touch()
    folder = Program(tmp_path)
    if id:
        assert BUILT_IN.language_of(folder).id == id
    else:
        with pytest.raises(BadInput, match="haskell and python"):
            BUILT_IN.language_of(folder)
