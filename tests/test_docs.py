import os
import re
import shutil
import subprocess

import pytest
from support import plugin, reference
from support.person import Person
from support.walkthrough import Walkthrough, without_dates

ROOT = reference.ROOT
PACKAGE_CACHE = subprocess.getoutput("uv cache dir")  # asked before HOME is replaced


def test_the_reference_is_what_the_code_gives(tmp_path):
    for path, text in reference.pages(tmp_path).items():
        assert path.read_text("utf-8") == text, reference.NOTICE


def test_the_plugin_is_what_setups_tables_give():
    generated = plugin.files()
    for path, text in generated.items():
        assert path.read_text("utf-8") == text, reference.NOTICE
    assert set(ROOT.glob("plugin/commands/*")) <= set(generated)


@pytest.mark.parametrize("name", ["README.md", "GUIDE.md"])
def test_the_commands_shown_give_the_output_shown(tmp_path, name):
    page = (ROOT / name).read_text("utf-8")
    assert "$ recall save" in page
    assert without_dates(Walkthrough(tmp_path).replay(page)) == without_dates(page)


def test_ci_runs_every_script_that_the_docs_quote():
    pages = "".join(page.read_text("utf-8") for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    quoted = set(re.findall(r"\b(?:benchmarks|tests)/[\w/]+\.py\b", pages))
    scripts = {path for path in quoted if '__name__ == "__main__"' in (ROOT / path).read_text("utf-8")}
    tried = re.findall(r"^ *try .*?(\S+\.py)", (ROOT / ".ci/try-scripts").read_text("utf-8"), re.MULTILINE)
    assert "tests/fuzz.py" in scripts
    assert scripts - set(tried) == set()


def test_the_quick_tier_names_only_tests_that_exist():
    for line in (ROOT / "tests/quick.txt").read_text("utf-8").splitlines():
        path, _, name = line.partition("::")
        assert f"def {name}" in (ROOT / path).read_text("utf-8"), line


def headings_of(page):
    """As GitHub spells them in a link."""
    titles = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def leads_somewhere(page, link):
    path, _, heading = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not heading or heading in headings_of(target))


def test_links_between_pages_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text("utf-8"))]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.skipif(not shutil.which("uv"), reason="uv is not on PATH")
@pytest.mark.parametrize("source", [".", f"git+{ROOT.as_uri()}"], ids=["path", "git URL"])
def test_the_readmes_install_command_gives_a_product_that_runs_outside_the_checkout(tmp_path, source):
    (command,) = re.findall(r"^uv tool install \. .*", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    places = {
        "UV_TOOL_DIR": str(tmp_path / "tools"),
        "UV_TOOL_BIN_DIR": str(tmp_path / "bin"),
        "UV_CACHE_DIR": PACKAGE_CACHE,
    }
    done = subprocess.run(
        command.replace(" . ", f" {source} "),
        shell=True,
        cwd=ROOT,
        env=os.environ | places,
        capture_output=True,
        text=True,
    )
    assert "Start here" in done.stdout, done.stderr
    person = Person(tmp_path / "ana", scripts=tmp_path / "bin").switch("feat/pay")
    person.recall("setup")
    person.save("[gotcha] Installed")
    assert "Installed" in person.opening()
    assert (person.home / ".claude/commands/recall/save.md").exists()
