"""`recall`. Hooks, and what git runs, start often, so they are told apart before Typer is imported."""

import gc
import sys

from kb_recall import import_path


def main() -> None:
    import_path.leave_out_the_project()
    gc.disable()  # these processes are short, and collecting would add a tenth to their time
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command in (["hook"], ["prompt"]) and "--help" not in arguments:
        from kb_recall import hook

        if command == ["prompt"]:  # as kb-recall 0.3.0 installed it
            arguments = ["claude", "UserPromptSubmit"]
        hook.run(*arguments[:2])
    elif command == ["job"] and arguments == ["fetched"]:  # a hook is waiting for it
        from kb_recall.cli.commands import job

        job.run(*arguments)
    elif command == ["merge-driver"]:
        from kb_recall.sharing.driver import merge_files

        sys.exit(merge_files(*arguments))
    elif command == ["git-hook"]:
        from kb_recall.sharing.git_hooks import answer

        sys.exit(answer(*arguments))
    else:
        from kb_recall.cli.app import main as run_cli

        run_cli()


if __name__ == "__main__":
    main()
