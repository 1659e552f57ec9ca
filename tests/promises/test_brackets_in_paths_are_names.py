"""Web frameworks put brackets and other signs in the names of files. Globs give the same signs a meaning."""

import random

import pytest

from kb_recall.index import trigger_rows
from kb_recall.store.anchor import Anchor
from kb_recall.store.path_set import PathSet

FOLDERS = ["[id]", "[...slug]", "[[...all]]", "[post-id]", "(shop)", "(.)photo", "@modal", "$user", "{a,b}"]


def covers(glob, path):
    return PathSet([path]).covers(Anchor.parse(glob))


@pytest.mark.parametrize(
    ("glob", "hit", "miss"),
    [
        ("app/[locale]/**", "app/[locale]/shop/page.tsx", "app/l/page.tsx"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("**/[userId].tsx", "pages/[userId].tsx", "pages/u.tsx"),
        ("app/[...slug]/*", "app/[...slug]/page.tsx", "app/s/page.tsx"),
        ("app/[[...all]]/*.tsx", "app/[[...all]]/page.tsx", "app/[...all]/page.tsx"),
        ("app/[locale]/**/*.[jt]s", "app/[locale]/a/b.ts", "app/[locale]/a/b.cs"),
        ("pages/users-[group]/*.[jt]s", "pages/users-[group]/b.js", "pages/users-[team]/b.js"),
        ("app/{[id],(shop)}/*", "app/[id]/page.tsx", "app/shop/page.tsx"),
        (r"app/\[locale\]/\(shop\)/**", "app/[locale]/(shop)/page.tsx", "app/l/(shop)/page.tsx"),
        (r"app\[locale]\**", "app/[locale]/page.tsx", "app/page.tsx"),
        ("app/[[]locale[]]/**", "app/[locale]/page.tsx", "app/l/page.tsx"),
        ("src/*.[ch]", "src/a.h", "src/a.o"),
        ("src/[abc]/**", "src/b/x.py", "src/d/x.py"),
        ("src/[a-c].py", "src/b.py", "src/d.py"),
        ("db/v[0-9]/*", "db/v2/a.sql", "db/vx/a.sql"),
        ("[Mm]akefile", "lib/Makefile", "lib/Rakefile"),
        ("src/[!_]*.py", "src/a.py", "src/_a.py"),
        ("odd[/*", "odd[/a", "odd/a"),
    ],
)
def test_brackets_are_a_name_or_a_class(glob, hit, miss):
    assert covers(glob, hit)
    assert not covers(glob, miss)


def test_any_folder_is_covered_by_its_own_name_and_stars():
    chance = random.Random(1)
    for _ in range(500):
        name = "".join(chance.choices("[[]]().-@$+^{},az09", k=chance.randint(1, 8)))
        assert covers(f"app/x{name}/**", f"app/x{name}/page.tsx"), name


@pytest.mark.parametrize(
    "path",
    [*(f"app/{folder}/page.tsx" for folder in FOLDERS[:-1]), "pages/[id].tsx", "routes/$.tsx", "blog/+page.svelte"],
)
def test_a_note_may_name_such_a_path(path):
    for text in (f"Mind {path}.", f"Mind this (`{path}`)", f"Mind [this]({path})", f"Mind [{path}]"):
        assert [each.spelling for each in trigger_rows.of_entry(1, {}, "", text)] == [path]


@pytest.fixture
def routes(ana):
    """A note for each of the folders, in a conversation that has had its opening."""
    for folder in FOLDERS:
        ana.write(f"app/{folder}/page.tsx", "export const page = 1\n")
    ana.commit()
    ana.recall("init")
    ana.opening("one")
    return ana


def test_notes_on_routes_come_with_reads_commands_prompts_and_reviews(routes):
    with routes.server() as server:
        for number, folder in enumerate(FOLDERS):
            reply = server.call("save_memory", content=f"[gotcha] Mind route{number}", files=[f"app/{folder}/**"])
            assert "matches no file" not in reply
    for number, folder in enumerate(FOLDERS):
        path = f"app/{folder}/page.tsx"
        escaped = "".join(sign if sign.isalnum() or sign in "/." else f"\\{sign}" for sign in path)
        replies = [
            routes.tool("Read", file_path=path, agent_id=f"read{number}"),
            routes.tool("Bash", command=f"cat '{path}'", agent_id=f"quoted{number}"),
            routes.tool("Bash", command=f"cat {escaped}", agent_id=f"escaped{number}"),
            routes.prompt(f"look at {folder}/page.tsx", cwd=routes.project / "app"),
        ]
        for reply in replies:
            assert reply.context.count("Mind route") == 1, path
            assert f"route{number}" in reply.context
        routes.write(path, "export const page = 2\n")
    assert routes.recall("review").count("Mind route") == len(FOLDERS)
    assert "app/" not in routes.recall("audit")
    assert "route1" in routes.recall("log", "--file", "app/[...slug]/page.tsx")


@pytest.mark.parametrize("trigger", ["app/[id]/**", "app/[id]/page.tsx"])
def test_a_guard_on_a_route_stops_what_changes_it(routes, trigger):
    routes.save("[constraint] Generated", "--file", trigger, "--guard")
    assert routes.tool("Edit", file_path="app/[id]/page.tsx", agent_id="edit").decision == "deny"
    for number, command in enumerate(["rm app/[id]/page.tsx", "rm 'app/[id]'/*.tsx", r"rm -r app/\[id\]"]):
        assert routes.tool("Bash", command=command, agent_id=f"a{number}").decision == "deny", command
    assert not routes.tool("Edit", file_path="app/i/page.tsx", agent_id="other").decision
