"""Made-up projects of any size, written in our format and in kb-recall 0.3.0's."""

import itertools
import json
import random
from typing import NamedTuple

from support.person import Person

SYLLABLES = [start + vowel for start in "b c d f g k l m n p r s t v z st tr pl".split() for vowel in "aeiou"]  # noqa: SIM905
SECTIONS = "overview key_files technical_stack business_rules architecture critical_warnings open_items checklist"


class Size(NamedTuple):
    name: str
    notes: int
    features: int
    triggers: int
    own_notes: int = 0  # in the branch's one journal; 0 for an even share


SIZES = [
    Size("50", 50, 5, 5),
    Size("5,000", 5_000, 100, 500),
    Size("50,000", 50_000, 1_000, 5_000),
    Size("one journal of 10,000", 10_200, 5, 1_000, own_notes=10_000),
]


class Words:
    """30,000 words whose frequencies follow Zipf's law, among the small words of English."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        made_up = ("".join(self.chance.choices(SYLLABLES, k=self.chance.randint(2, 4))) for _ in range(30_000))
        self.words = ["the", "a", "is", "of", "when", "to", "in", "not", *made_up]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(2, len(self.words) + 2)))

    def __call__(self, count):
        return " ".join(self.chance.choices(self.words, cum_weights=self.weights, k=count))

    def note(self):
        tag = self.chance.choice(["gotcha", "bug", "decision", "rule", "idea", "pattern"])
        return f"**[{tag}] {self(8)}**\n{self(18)}.\n{self(18)}."

    def trigger(self, number):
        word = self.chance.choice(self.words[2000:])
        kinds = [
            ("files", f"src/{word}/m{number}.py"),
            ("files", f"src/{word}/**/*.ts"),
            ("commands", f"make {word}\\b"),
        ]
        name, value = self.chance.choice([*kinds, ("keywords", f"{word} {number}")])
        return {name: [value]}


def build(home, scripts, size, seed, *, old_format=False):
    """A person on the branch of feature f0. Returns them, and the text of some notes of other features."""
    person, words = Person(home, scripts=scripts).switch("feat/f0"), Words(seed)
    person.write(person.store / "config.json", json.dumps({"projects": [str(person.project)]}))
    journals, samples = {}, []
    for number in range(size.notes):
        own = number < size.own_notes
        feature = 0 if own else number % size.features
        author = "ana" if own or number // size.features % 2 else "bo"
        text, day = words.note(), f"2026-{12 - number * 12 // size.notes:02}-{1 + number % 28:02}"
        details = {"at": f"{day}T12:00:00.{number:06}Z"} | (
            words.trigger(number) if number >= size.notes - size.triggers else {}
        )
        if old_format:
            entry = f"- **{day}** [id:{number * 2654435761 % 2**24:06x}]: {text}\n"
        else:
            body = f"{text}\n<!-- recall {json.dumps(details)} -->".replace("\n", "\n  ")
            entry = f"- **{day}** [id:{number * 2654435761 % 2**32:08x}]: {body}\n"
        journals.setdefault(f"f{feature}/memories-{author}.md", []).append(entry)
        samples += [text] * (feature != 0 and len(samples) < 200)
    for name, entries in journals.items():
        person.write(person.kb / name, "# Notes\n\n---\n\n" + "\n".join(entries))
    _write_readmes(person, size, words, old_format)
    return person, samples


def _write_readmes(person, size, words, old_format):
    rows = []
    for number in range(size.features):
        summary, sections = words(7), {key: f"- {words(12)}\n- {words(12)}" for key in SECTIONS.split()}
        if old_format:
            text = f"# F{number} — Knowledge Base\n\n" + "".join(
                f"<{key}>\n{body}\n</{key}>\n\n" for key, body in sections.items()
            )
        else:
            text = f"---\nname: F{number}\nsummary: {summary}\nbranches: [feat/f{number}]\ntickets: [T-{number}]\n---\n"
            text += "".join(f"\n## {key.replace('_', ' ')}\n\n{body}\n" for key, body in sections.items())
        person.write(person.kb / f"f{number}/README.md", text)
        rows.append(f"| F{number} | f{number} | T-{number} | feat/f{number} | {summary} | 2026-09-01 |\n")
    if old_format:
        heading = "| Feature | Slug | Ticket(s) | Branch(es) | Summary | Last Updated |\n|---|---|---|---|---|---|\n"
        person.write(person.kb / "features.md", f"# Index\n\n{heading}{''.join(rows)}---\n")


def transcript(person, megabytes):
    """A conversation whose last reply is recent, so that neither tool blocks it."""
    usage = {
        "input_tokens": 10,
        "cache_read_input_tokens": 40_000,
        "cache_creation_input_tokens": 0,
        "output_tokens": 9,
    }
    time = "2999-01-01T00:00:00.000Z"
    common = {"timestamp": time, "cwd": str(person.project)}  # an opening recaps only what was said in the project
    turn = [
        {"type": "user", **common, "message": {"role": "user", "content": "word " * 300}},
        {"type": "assistant", **common, "message": {"role": "assistant", "content": "word " * 300, "usage": usage}},
    ]
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in turn)
    return str(person.write(person.home / f"{megabytes}.jsonl", text * max(int(megabytes * 1e6 / len(text)), 1)))
