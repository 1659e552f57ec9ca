import pytest
from support.person import Person


@pytest.fixture(autouse=True)
def throwaway_home(tmp_path_factory, monkeypatch):
    """Code that runs inside the test process never sees the real HOME either."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for name in ("RECALL_HOME", "RECALL_DISABLE", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_SESSION_ID"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def ana(tmp_path):
    """On the branch feat/pay of a registered project, with nothing saved yet."""
    return Person(tmp_path / "ana").register().switch("feat/pay")


@pytest.fixture
def server(ana):
    with ana.server() as client:
        yield client
