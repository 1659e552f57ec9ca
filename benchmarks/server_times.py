"""MCP calls over stdio, against the same calls to kb-recall 0.3.0."""

import json
import statistics

from measuring import Row, seconds, side_by_side

from kb_recall.store import files

GROUP = "MCP, against the same call to 0.3.0"
WITH_WRITE = "MCP, against the same call to 0.3.0 plus one durable write"
ALONE = "MCP tools that 0.3.0 lacks, against our own save"


def measure(ours, theirs, size, samples, words, runs):
    is_largest = size.notes >= 50_000
    probe = str(ours.home / "durable-write")

    def start(person):
        started = []
        took = seconds(lambda: (started.append(person.server()), started[0].tools()))
        started[0].close()
        return took

    times = [(start(ours), start(theirs)) for _ in range(min(runs, 7))]
    one, other = (statistics.median(each) for each in zip(*times, strict=True))
    yield Row(GROUP, "Start, to the tool list", size.name, one / other, 1.38, seconds=one)
    with ours.server() as new, theirs.server() as old:
        yield Row(
            "Size", "The tool list's characters", size.name, len(json.dumps(new.tools(), separators=(",", ":"))), 10_000
        )

        def compare(tool, target, make, count=runs):
            new.call(tool, **make())
            one, other = side_by_side(lambda: new.call(tool, **make()), lambda: old.call(tool, **make()), count)
            return Row(GROUP, f"`{tool}`", size.name, one / other, target, seconds=one)

        def compare_allowing_a_write(tool, make, count=runs):
            """0.3.0 does not wait for the disk."""
            row = compare(tool, None, make, count)
            yield row
            if is_largest:
                write = statistics.median(seconds(lambda: files.write_bytes(probe, b"x" * 2000)) for _ in range(runs))
                theirs_took = row.seconds / row.figure
                yield Row(WITH_WRITE, row.measure, size.name, row.seconds / (theirs_took + write), 1)

        def query():
            return {"query": " ".join(words.chance.choice(samples).split()[2:7])}

        def note():
            return {"slug": "f0", "content": f"[bug] {words(30)}"}

        yield compare("search_features", 0.1 if is_largest else None, query, count=7)
        yield compare("list_features", 1 if is_largest else None, dict)
        if size.own_notes:  # 0.3.0 refuses to load or save at this size
            for tool, make in (("load_feature_context", lambda: {"slug": "f0"}), ("save_memory", note)):
                took = statistics.median(seconds(lambda: new.call(tool, **make())) for _ in range(runs))
                yield Row("Size", f"`{tool}`, which 0.3.0 refuses", size.name, took * 1000, None, " ms")
            return
        yield compare("load_feature_context", 1, lambda: {"slug": "f0"})
        yield compare("save_memory", 1, note)
        yield compare("report_miss", None, lambda: {"slug": "f0", "description": words(12)}, count=5)
        yield from compare_allowing_a_write(
            "update_readme",
            lambda: {"slug": "f1", "section": "checklist", "content": f"- {words(6)}", "mode": "append"},
        )
        yield from compare_allowing_a_write(
            "update_feature_index", lambda: {"slug": "f1", "field": "summary", "value": words(6)}
        )
        yield from compare_allowing_a_write(
            "init_feature",
            lambda: {"name": "New", "slug": f"n{words.chance.getrandbits(60):x}", "summary": words(5)},
            count=5,
        )
        ids = iter([ours.save(note()["content"]) for _ in range(9)])  # one for each call below
        for tool, more in (
            ("update_memory", {"keywords": ["zebra"]}),
            ("record_outcome", {"success": True}),
            ("promote_memory", {}),
        ):
            one, other = side_by_side(
                lambda: new.call(tool, id=next(ids), **more), lambda: new.call("save_memory", **note()), 3
            )
            yield Row(ALONE, f"`{tool}`", size.name, one / other, 1.5 if is_largest else None, seconds=one)
