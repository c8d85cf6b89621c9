import struct
import zipfile

import pytest

from tests.support import SUM

PACKAGE = {
    "data/secret/1.in": "1 2\n",
    "data/secret/1.ans": "3\n",
    "submissions/accepted/a.py": SUM,
}


def archive(workspace, files, links=()):
    with zipfile.ZipFile(workspace / "sum.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o120777 if name in links else 0o100644) << 16
            zipped.writestr(entry, text)
    return workspace


@pytest.mark.parametrize("top", ["", "sum/"])
def test_a_zip_is_judged_like_a_folder(workspace, top):
    files = PACKAGE | {"data/secret/2.in": "1.in", "data/secret/2.ans": "3"}
    archive(
        workspace, {top + name: text for name, text in files.items()}, [top + "data/secret/2.in"]
    )
    assert workspace.judge("verify", "sum.zip").verdicts == {"secret/1": "AC", "secret/2": "AC"}
    outcome = workspace.write({"a.py": ""}).judge("submit", "a.py", "-p", "sum.zip")
    assert (outcome.verdict, outcome.submission["problem"]) == ("WA", "sum")


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"../../../../../escaped": ""}, "climbs out"),
        ({"..\\escaped": ""}, "climbs out"),
        ({"/escaped": ""}, "climbs out"),
        ({"link": "../.."}, "climbs out"),
        ({"link": "..", "link/escaped": ""}, "cannot unpack"),
        ({"a/" * 40 + "b": ""}, "limit of 32"),
    ],
)
def test_a_hostile_zip_is_refused(workspace, files, says):
    outcome = archive(workspace, PACKAGE | files, ["link"]).judge("verify", "sum.zip")
    assert outcome.code == 2
    assert says in outcome.errors


@pytest.mark.parametrize(("claimed", "says"), [(3 << 30, "limit of 2 GiB"), (1, "cannot unpack")])
def test_sizes_are_not_taken_on_trust(workspace, claimed, says):
    path = archive(workspace, {"big": "0" * 100_000}) / "sum.zip"
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, claimed)
    path.write_bytes(data)
    assert says in workspace.judge("verify", "sum.zip").errors


def test_a_file_that_is_no_zip(workspace):
    assert workspace.write({"sum.zip": "text"}).judge("verify", "sum.zip").code == 2
