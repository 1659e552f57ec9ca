"""`recall-server`: the MCP server, on stdio. While it runs, it also has hooks answered."""

import gc
import os
import sys

from kb_recall import import_path

# Read when FastMCP is imported. By default it asks the network for updates and reads the project's .env.
FASTMCP_SETTINGS = {
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_ENV_FILE": os.devnull,
    "FASTMCP_LOG_ENABLED": "false",
    "FASTMCP_TELEMETRY_MODE": "off",
    "PY_KEY_VALUE_DISABLE_BEARTYPE": "true",  # type checks on a store that we do not use
    "PYDANTIC_DISABLE_PLUGINS": "1",
}


def main() -> None:
    import_path.leave_out_the_project()
    os.environ.update(FASTMCP_SETTINGS)
    gc.disable()  # until the first call: start-up makes no garbage worth the third of its time that looking takes
    if sys.platform == "win32":
        from kb_recall.server.app import build

        build().run(show_banner=False)
        return

    from kb_recall.server import keeper

    with keeper.forked() as start_answering_hooks:  # first, while this process is small and has one thread
        from kb_recall.server.app import build

        server = build()
        start_answering_hooks()
        server.run(show_banner=False)
