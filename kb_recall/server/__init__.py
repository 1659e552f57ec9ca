"""`recall-server`: the MCP server, on stdio."""

import gc
import os

from kb_recall import import_path


def main() -> None:
    import_path.leave_out_the_project()
    # Read when FastMCP is imported. By default it asks the network for updates and reads the project's .env.
    os.environ.update(
        FASTMCP_CHECK_FOR_UPDATES="off",
        FASTMCP_ENV_FILE=os.devnull,
        FASTMCP_LOG_ENABLED="false",
        FASTMCP_TELEMETRY_MODE="off",
        PY_KEY_VALUE_DISABLE_BEARTYPE="true",  # type checks on a store that we do not use
        PYDANTIC_DISABLE_PLUGINS="1",
    )
    gc.disable()  # until the first call: start-up makes no garbage worth the third of its time that looking takes
    from kb_recall.server.app import build

    build().run(show_banner=False)
