"""Notes with ids of a test's own choosing, and the order in which a search gives them."""


def write_journal(person, kb, notes, author="ben", date="2026-01-05"):
    entries = [f"- **{date}** [id:{note_id}]: {text}\n" for note_id, text in notes.items()]
    person.write(person.kb / kb / f"memories-{author}.md", "".join(entries))


def ids(person, *arguments, **options):
    return [hit["id"] for hit in person.json("search", *arguments, **options)]
