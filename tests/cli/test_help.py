"""What a newcomer sees first."""

import pytest

from kb_recall.cli import app


@pytest.mark.parametrize("command", ["", "save", "edit", "search", "setup"])
def test_help_names_no_python_types(ana, command):
    shown = ana.recall(*command.split(), "--help")
    assert "--help" in shown
    assert "<bool>" not in shown
    assert "<str>" not in shown


def test_a_handful_of_commands_come_first():
    panel, commands = next(iter(app.COMMANDS.items()))
    assert panel == "Start here"
    assert len(commands) <= 6
