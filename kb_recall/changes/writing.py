"""The only code that writes to a KB. Callers hold `writing(index)` from their first read to their last write."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from kb_recall.changes import feature_list
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import files, front_matter, git_markers, journal, markdown, old_format, repository, templates
from kb_recall.store.author import username
from kb_recall.store.files import TextFile
from kb_recall.store.project import PERSONAL_KB, PRIVATE_KBS, STANDING_KBS, Project, is_readme


@contextmanager
def writing(index: Index) -> Iterator[None]:
    with files.locked(index.project.home.lock_path):
        yield


def conversation_hash(session: str) -> str:
    return hashlib.sha256(session.encode()).hexdigest()[:12] if session else ""


def details(project: Project, session: str = "", **more: Any) -> dict[str, Any]:
    """What every record carries, and those of `more` that have a value."""
    name = username(project)
    facts = {"by": "" if name == journal.author_key(name) else name, "conversation": conversation_hash(session)}
    return {"at": journal.utc_time()} | {key: value for key, value in (facts | more).items() if value}


def amendment(index: Index, note: Note, kind: str, data: dict[str, Any], session: str = "") -> journal.Amendment:
    record = details(index.project, session) | data
    for earlier in index.amendments.of_note(note.id)[-1:]:
        with suppress(ValueError, OverflowError):  # it must follow the last one, even if a clock was wrong
            after = datetime.fromisoformat(earlier.time).astimezone(UTC) + timedelta(microseconds=1)
            record["at"] = max(record["at"], journal.utc_time(after))
    return journal.Amendment(journal.new_id(), journal.today(), note.id, kind, record)


def own_journal(project: Project, kb: str) -> TextFile:
    return rewritable(os.path.join(project.kb_folder(kb), journal.file_name(username(project))))


def rewritable(path: str) -> TextFile:
    """A KB's file, unless it is in a state that only a person should touch."""
    file = files.read_in_store(path)
    if git_markers.blanked(file.text) != file.text:
        raise RefusedError("Nothing was written: " + git_markers.CONFLICT_ADVICE.format(path))
    return file


def readme_file(project: Project, kb: str) -> TextFile:
    """The KB's README; if it has none yet, the text that it will start as."""
    file = rewritable(project.readme_path(kb))
    if problem := front_matter.parse(file.text).problem:
        raise RefusedError(f"Nothing was written: in {file.path}, {problem}. Correct it by hand.")
    if old_format.is_old_readme(file.text):
        raise RefusedError("Nothing was written: " + old_format.ADVICE.format(file.path))
    if file.text:
        return file
    return file._replace(text=new_readme(project, kb, templates.STANDING_NAMES.get(kb, kb)))


def new_readme(project: Project, kb: str, name: str, summary: str = "", **lists: list[str]) -> str:
    template = "standing-README.md" if kb in STANDING_KBS else "README.md"
    overview = markdown.contained(summary) if summary else "\0"
    text = templates.render(project.home, template, name=name, slug=kb, summary=overview)
    text = text.replace("\n\0\n", "").replace("\0", "")
    fields: dict[str, str | list[str]] = {"name": name}
    if kb not in STANDING_KBS:
        fields |= {"summary": summary, "branches": [], "tickets": [], **lists, "status": "active"}
    text = text if text.startswith("---") else "\n" + text
    for key, value in fields.items():
        text = front_matter.with_field(text, key, value)
    return text


def add_records(index: Index, kb: str, records: Sequence[journal.Record]) -> None:
    """Put `records`, newest first, in the user's own journal. They are on disk when this returns."""
    project = index.project
    file = own_journal(project, kb)
    start = file.text or templates.render(project.home, "journal.md", user=username(project), slug=kb)
    text = journal.prepend(start, list(records))
    if len(text) > files.MAX_FILE_BYTES / 4 and len(text.encode()) > files.MAX_FILE_BYTES:
        raise RefusedError(f"{file.path} would pass 100 MB. Rename it to memories-<any other name>.md, and save again.")
    if not file.text and not os.path.lexists(project.readme_path(kb)):
        readme = readme_file(project, kb)
        write(index, kb, readme, readme.text)
    write(index, kb, file, text)


def write(index: Index, kb: str, file: TextFile, text: str) -> None:
    project = index.project
    repository.prepare(project)
    if kb == PERSONAL_KB and not os.path.isdir(project.kb_folder(kb)):
        # Its own rule, which no pulled .gitignore can overrule.
        files.write_bytes(os.path.join(project.kb_folder(kb), ".gitignore"), b"*\n")
    if kb not in PRIVATE_KBS:
        repository.before_making(project, file.path)
    file.write(text)
    with suppress(RefusedError):  # the write stands even if the index is busy
        index.refresh([kb], own_write=True)
    if is_readme(os.path.basename(file.path)):
        feature_list.rewrite(index)
    if kb not in PRIVATE_KBS and project.setting("auto_sync"):
        from kb_recall.store import background

        background.start(project, "sync")
