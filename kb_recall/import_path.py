"""We run inside other people's projects, whose modules must never stand in for Python's or our dependencies'."""

import os
import site
import sys


def leave_out_the_project() -> None:
    """Take PYTHONPATH and the starting folder off the import path. Call this before importing anything else."""
    added = _added_folders()
    our_folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    standard = [folder for folder in sys.path if os.path.abspath(folder) not in added or _is_pythons_own(folder)]
    if our_folder in added:  # installed by way of PYTHONPATH, as our dependencies may be too
        sys.path[:] = standard + [folder for folder in sys.path if folder not in standard]
    else:
        sys.path[:] = standard


def _added_folders() -> set[str]:
    folders = []
    if listed := os.environ.get("PYTHONPATH"):
        folders += listed.split(os.pathsep)
    if not sys.flags.safe_path:
        folders.append(sys.path[0])  # the script's folder, or the working one
    return {os.path.abspath(folder) for folder in folders}


def _is_pythons_own(folder: str) -> bool:
    """Python lists a folder only once, even if PYTHONPATH names it too."""
    library = os.path.dirname(os.__file__)
    extensions = [os.path.join(library, "lib-dynload"), os.path.join(sys.base_prefix, "DLLs")]
    return folder in (library, *extensions, *site.getsitepackages(), site.USER_SITE)
