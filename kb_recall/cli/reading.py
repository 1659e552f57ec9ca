"""Commands that read a KB."""

from __future__ import annotations

import re
from typing import Annotated, Any

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Feature, Json, NoteId, Projects
from kb_recall.delivery.presenter import WHOLE, Presenter, counted
from kb_recall.index.records import TRIGGER_LISTS
from kb_recall.reports import listing
from kb_recall.safe_text import inert

Tag = Annotated[str, typer.Option(help="Only this tag.")]
Author = Annotated[str, typer.Option(help="Only this person's notes.")]
Since = Annotated[str, typer.Option(help="A date, or an age such as `7d` or `2w`.")]
Retired = Annotated[bool, typer.Option("--retired", help="Include retired notes.")]


def list_(project: Projects = "", as_json: Json = False) -> None:
    """List the KBs."""
    indexes = terminal.open_indexes(project)
    features = [feature for index in indexes for feature in listing.features(index)]
    terminal.warn_of_problems(*indexes)
    if as_json:
        terminal.print_json(features)
        return
    if not features:
        terminal.say("No KBs yet. `recall save` on a feature branch creates one.")
        return
    rows = [
        [
            ("*" if each["current"] else "") + (f"{each['project']}/" if len(indexes) > 1 else "") + each["slug"],
            each["status"] + (f", {counted(each['conflicts'], 'conflict')}" if each["conflicts"] else ""),
            each["notes"],
            each["last_activity"],
            ", ".join([*each["branches"], *each["tickets"]]),
            each["summary"],
        ]
        for each in features
    ]
    terminal.print_table(["KB", "Status", "Notes", "Last active", "Branches, tickets", "Summary"], rows)


def search(
    query: Annotated[list[str], typer.Argument(help="Words, identifiers, paths or error text.")],
    limit: Annotated[int, typer.Option(min=1, help="The most hits to show.")] = 10,
    feature: Feature = "",
    tag: Tag = "",
    author: Author = "",
    since: Since = "",
    min_confidence: Annotated[float, typer.Option(help="From 0 to 1.")] = 0,
    retired: Retired = False,
    project: Projects = "",
    as_json: Json = False,
) -> None:
    """Search notes and READMEs, best first."""
    from kb_recall.search.filters import Filters

    indexes = terminal.open_indexes(project)
    filters = Filters(feature, tag, author, since, min_confidence, retired)
    hits = listing.search_projects(indexes, " ".join(query), filters, limit)
    terminal.warn_of_problems(*indexes)
    if as_json:
        terminal.print_json([listing.hit_data(index, hit) for index, hit in hits])
        return
    for line in listing.hit_lines(hits, name_projects=len(indexes) > 1) or [listing.NO_HITS]:
        typer.echo(re.sub(r"\*\*(.+?)\*\*", lambda found: typer.style(found[0], bold=True, fg="yellow"), inert(line)))


def load(
    slugs: Annotated[list[str] | None, typer.Argument(help="Default: the branch's KB.")] = None,
    section: Annotated[list[str] | None, typer.Option(help="Only this README section, or `notes`.")] = None,
    max_chars: Annotated[int, typer.Option(min=300, show_default=False, help="Fit it in this many.")] = WHOLE,
    as_json: Json = False,
) -> None:
    """Print KBs in full, as a model gets them."""
    from kb_recall.delivery import load

    index = terminal.open_index()
    kbs = load.named_kbs(index, slugs or [])
    if not as_json:
        print(load.load(index, kbs, max_chars, section or []))
        return
    where = "kb = ? AND retired = '' AND section != 'summary' ORDER BY section = '', position, time DESC, row DESC"
    terminal.print_json(
        [
            {
                "project": index.project.name,
                "feature": kb,
                "text": load.load(index, [kb], max_chars, section or []),
                "notes": [listing.note_data(entry) for entry in index.entries(where, kb)],
            }
            for kb in kbs
        ]
    )


def log(
    feature: Feature = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Default: 30 in a table, all in JSON.")] = 0,
    tag: Tag = "",
    author: Author = "",
    since: Since = "",
    retired: Retired = False,
    stale: Annotated[bool, typer.Option("--stale", help="Only notes whose code has changed.")] = False,
    as_json: Json = False,
) -> None:
    """List the project's notes, newest first."""
    from kb_recall.index import lookup
    from kb_recall.search.filters import Filters

    index = terminal.open_index()
    where, values = Filters(feature and lookup.loose_slug(index, feature), tag, author, since).sql(index)
    conditions = [
        "section = '' AND (twin OR NOT hidden)",
        where,
        "stale != ''" * stale,
        "" if retired else "retired = ''",
    ]
    order = "ORDER BY time DESC, row DESC"
    notes = index.entries(
        f"row IN (SELECT row FROM entries WHERE {' AND '.join(filter(None, conditions))} {order} LIMIT ?) {order}",
        *(*values, limit or (-1 if as_json else 30)),
    )
    terminal.warn_of_problems(index)
    if as_json:
        terminal.print_json([listing.note_data(note) for note in notes])
    elif notes:
        rows = [[n.id, n.date, n.kb, n.author, n.tag, "(retired) " * bool(n.retired) + n.title[:200]] for n in notes]
        terminal.print_table(["Id", "Date", "KB", "Author", "Tag", "Title"], rows)
    else:
        terminal.say("No notes.")


def show(note_id: NoteId, as_json: Json = False) -> None:
    """Show one note, with its triggers, relations and outcomes."""
    from kb_recall.index import lookup

    index = terminal.open_index()
    note, presenter = lookup.note(index, note_id), Presenter(index)
    data: dict[str, Any] = listing.note_data(note) | listing.history_data(index, note)
    data["muted"] = note.id in presenter.muted
    if as_json:
        terminal.print_json(data)
        return
    terminal.say(presenter.full(note, WHOLE).removeprefix("- "))
    facts = {name: ", ".join(data[name]) for name in TRIGGER_LISTS} | {
        "is": ", ".join(flag for flag in ("always", "guard", "promoted", "muted") if data[flag]),
        "the README now says": worded.source if (worded := presenter.worded(note)).digest != note.digest else "",
        "source": data["source"],
        "confidence": f"{data['confidence']:.2f}",
    }
    lines = [f"{name}: {value}" for name, value in facts.items() if value]
    lines += [f"{each['relation']}: [id:{each['id']}] {each['title']}" for each in data["relations"]]
    lines += [
        f"{each['time'][:10]} {'success' if each['success'] else 'failure'} ({each['author']}), "
        f"then {each['confidence']:.2f} {each['detail']}".rstrip()
        for each in data["outcomes"]
    ]
    terminal.say("\n" + "\n".join(lines))
