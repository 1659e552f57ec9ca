import os
import sysconfig
import time

import pytest

DEPENDENCIES = ("mcp", "fastmcp", "pydantic", "apsw", "typer", "yaml", "markdown_it", "filelock")
STANDARD = ("json", "types", "subprocess", "__future__", "contextlib", "threading", "logging")
ONLY_TRIED = ("org", "msvcrt", "uvloop")  # imported if they are there


@pytest.fixture(params=["absolute", "relative", "with Python's own folders"])
def shadowed(ana, request):
    for name in (*DEPENDENCIES, *STANDARD, *ONLY_TRIED):
        ana.write(f"{name}/__init__.py", f"raise SystemExit('the project has its own {name}')\n")
    own_folders = [sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")]
    folders = {"absolute": [str(ana.project)], "relative": ["src", ""]}.get(request.param, [".", *own_folders])
    ana.env["PYTHONPATH"] = os.pathsep.join(folders)
    return ana


def test_the_server_the_hook_and_the_command_line_work(shadowed):
    with shadowed.server() as server:
        server.call("save_memory", content="[gotcha] Amounts are cents")
    assert shadowed.titles() == ["Amounts are cents"]
    assert "Amounts are cents" in shadowed.opening()


def test_the_merge_driver_works(shadowed):
    base = shadowed.write("base", "- [bug] One\n")
    ours = shadowed.write("ours", "- [bug] One\n- [bug] Two\n")
    theirs = shadowed.write("theirs", "- [bug] One\n- [bug] Three\n")
    shadowed.recall("merge-driver", base, ours, theirs, "pay/memories-ana.md")
    assert "Two" in ours.read_text()
    assert "Three" in ours.read_text()


def test_a_background_job_works(shadowed):
    shadowed.register(auto_check=True)
    shadowed.save("[gotcha] Amounts are cents", "--file", "src/pay.py::charge", "--feature", "_project")
    shadowed.write("src/pay.py", "def charge(amount):\n    return amount\n")
    for _ in range(100):
        if "stale" in shadowed.opening().lower():
            return
        time.sleep(0.2)
    pytest.fail("the note was never checked")
