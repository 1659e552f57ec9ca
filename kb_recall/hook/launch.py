"""The script that setup installs as `python -IS launch.py HOST [EVENT]`. Python compiles it anew for every event."""

import sys

if __name__ == "__main__":
    sys.path.append(__file__.removesuffix("/kb_recall/hook/launch.py"))
    from kb_recall.hook import run

    run(*sys.argv[1:3])
