"""The change that jj is editing. Git's HEAD is only its parent, which may be other work."""

import os
import re

from kb_recall.store.checkout import Checkout, written_at


def edited_commit(checkout: Checkout) -> str:
    """Empty without jj, if git has moved HEAD since jj last ran, or if its files are not as expected.

    They are protocol buffers, in which a field is a tag, a length and a value. Reading them spares a hook a process.
    """
    folder = os.path.join(checkout.root, ".jj")
    state_path = os.path.join(folder, "working_copy", "checkout")
    written = written_at(state_path)
    if not written or written < checkout.switched_at():
        return ""
    store = os.path.join(folder, "repo", "op_store")
    operation = _id_in(state_path, rb"\A\x12\x40(.{64})")
    view = _id_in(os.path.join(store, "operations", operation), rb"\A\x0a\x40(.{64})")
    return _id_in(os.path.join(store, "views", view), rb"\x42\x1f\x0a\x07default\x12\x14(.{20})")


def _id_in(path: str, field: bytes) -> str:
    try:
        with open(path, "rb") as file:
            found = re.search(field, file.read(), re.DOTALL)
    except OSError:
        return ""
    return found[1].hex() if found else ""
