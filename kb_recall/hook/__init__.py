"""What a host runs for each event. A running server answers if there is one, and otherwise this process does."""

import sys
import time


def run(host_name: str = "", event_name: str = "") -> None:
    """Never returns. Each route imports only what it needs."""
    started_at = time.monotonic()
    payload_so_far = b""
    if sys.platform != "win32":
        import posix

        from kb_recall.relay import Relay

        relay = Relay(host_name, event_name, started_at)
        if relay.pass_on():
            posix._exit(0)
        payload_so_far = relay.payload

    import gc
    import site

    gc.disable()  # this process is short, and collecting would add a tenth to its time
    if sys.flags.no_site:
        site.main()  # puts our dependencies on the import path

    from kb_recall.hook import process

    process.answer_and_exit(host_name, event_name, started_at, payload_so_far)
