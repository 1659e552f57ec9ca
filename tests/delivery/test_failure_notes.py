"""Which notes a failure's output brings."""

import random

import pytest
from support.person import Person

from kb_recall.search import failure_clues

STORE_TEST = "def test_mark_config_as_used_readonly():\n    pass\n\n\ndef test_clone():\n    pass\n"
PAY_TS = "export function charge() {\n  return 1;\n}\n\nexport function refund() {\n  return 2;\n}\n"
CART_TEST = """describe("Cart", () => {
  it("keeps the cart after a login", () => {
    login();
    expect(cart()).toBe(1);
  });
  it("empties", () => {
    expect(cart()).toBe(0);
  });
});
"""
FILES = {
    "tests/store_test.py": STORE_TEST,
    "tests/cli_test.py": STORE_TEST,
    "packages/api/src/pay.ts": PAY_TS,
    "packages/web/src/pay.ts": PAY_TS,
    "ledger/entry_test.go": "package ledger\n",
    "cart.test.js": CART_TEST,
    "ci.log": "FAILED tests/pay_test.py::test_rounding\n1 failed in 0.1s\n",
}
NOTES = {
    "anchored": ("[gotcha] Root can write anywhere", "tests/store_test.py::test_mark_config_as_used_readonly"),
    "other test": ("[gotcha] Cloning needs the network", "tests/store_test.py::test_clone"),
    "named": ("[bug] test_rounding and TestSplitRefund need the C locale", ""),
    "title": ('[gotcha] "keeps the cart after a login" needs the clock to be fake', ""),
    "code and name": ("[bug] TS2339 on taxRate means that the client was not generated", ""),
    "code and other name": ("[bug] TS2339 on couponCode: the property does not exist before the migration", ""),
    "code alone": ("[gotcha] ENOSPC in CI is the watcher limit, and not the disk", ""),
    "reworded": ("[gotcha] The ledger cannot be borrowed as mutable twice\nClone it first.", ""),
    "api": ("[gotcha] This stops compiling if the schema is stale", "packages/api/src/pay.ts"),
    "design": ("[decision] Amounts are cents", "packages/web/src/pay.ts"),
    "symbol": ("[gotcha] Refunds are negative", "packages/web/src/pay.ts::refund"),
    "go file": ("[gotcha] Fixtures here are in Tokyo time", "ledger/entry_test.go"),
    "warning": ("[bug] The unused variable scratch_pad is needed on Windows", ""),
    "module": ("[gotcha] ModuleNotFoundError for psycopg2: we use the newer driver", ""),
    "code and place": ("[gotcha] E0308 in the bindgen output means that clang is too old", ""),
    "code as such": ("[gotcha] TS2688 in CI means that the cache is cold; never set skipLibCheck", ""),
    "call": ("[gotcha] Comparing naive and aware datetimes raises TypeError, so never call datetime.now() bare", ""),
    "panic": ("[gotcha] Debug builds panic on add overflow while release wraps, so use wrapping_add", ""),
    "linker": ("[gotcha] When the linker says undefined reference to zstd_compress, install libzstd-dev", ""),
    "import": ("[gotcha] Jest cannot find @acme/money until the workspace is built", ""),
}
READONLY = "FAILED tests/store_test.py::test_mark_config_as_used_readonly"
TS_ERROR = "src/pay.ts(2,3): error TS2322: Type 'string' is not assignable to type 'number'."
LONG_RUN = "".join(f"tests/x_test.py::test_case_{number} PASSED [ 1%]\n" for number in range(4000))
CARGO_VERDICT = "test result: FAILED. 2 passed; 1 failed"
JEST_VERDICT = "Tests:       1 failed, 1 passed, 2 total"
LINKER = "m.c:(.text+0x5): undefined reference to `zstd_compress'\ncollect2: error: ld returned 1 exit status"
CASES = [
    (READONLY, "", ["anchored"]),
    (
        f"\x1b[31mFAILED\x1b[0m tests/store_test.py::\x1b[1m{READONLY.split('::')[1]}\x1b[0m - assert 0\r\n",
        "",
        ["anchored"],
    ),
    (READONLY.replace("store_test", "cli_test"), "", []),
    (f"{LONG_RUN}tests/pay_test.py::test_rounding[a b] FAILED [ 2%]\n{LONG_RUN}", "", ["named"]),
    ("tests/pay_test.py::test_rounding PASSED\nFAILED tests/pay_test.py::test_rounding_up", "", []),
    ("--- FAIL: TestSplitRefund (0.00s)\n    --- FAIL: TestSplitRefund/odd (0.00s)", "", ["named"]),
    ("test pay::test_rounding ... FAILED", "", ["named"]),
    ("  ● Cart › keeps the cart after a login", "", ["title"]),
    (" FAIL  src/cart.test.ts > Cart > keeps the cart after a login", "", ["title"]),
    ("a.ts(1,1): error TS2339: Property 'taxRate' does not exist on type 'Order'.", "", ["code and name"]),
    ("a.ts(1,1): error TS2339: Property 'dueDate' does not exist on type 'Order'.", "", []),
    ("a.ts:1:1 - error TS2339: Property 'x' does not exist.\n1 return taxRate.x;", "", ["code and name"]),
    ("Error: ENOSPC: System limit for number of file watchers reached", "", ["code alone"]),
    ("error[E0499]: cannot borrow `ledger` as mutable more than once at a time", "", ["reworded"]),
    ("warning: unused variable: `scratch_pad`\n --> a.rs:1:1\nerror[E0308]: mismatched types", "", []),
    (TS_ERROR, "cd packages/api && npx tsc", ["api"]),
    (TS_ERROR, "pnpm --filter api build", ["api"]),
    (TS_ERROR, "cd packages/web && npx tsc", []),
    (TS_ERROR.replace("(2,", "(6,"), "cd packages/web && npx tsc", ["symbol"]),
    (f"/app/packages/api/{TS_ERROR}", "docker compose run build", ["api"]),
    ("--- FAIL: TestPost (0.00s)\n    entry_test.go:9: got 1\nFAIL\tshop/ledger\t0.1s", "", ["go file"]),
    ("=== RUN   TestPost\n    entry_test.go:9: got 1\n--- PASS: TestPost (0.00s)\n--- FAIL: TestTax (0.00s)", "", []),
    (f"    pay::test_rounding\n    pay::other\n\n{CARGO_VERDICT}", "", ["named"]),
    (f"test_rounding\n\nfailures:\n    pay::other\n\n{CARGO_VERDICT}", "", []),
    ("thread 'pay::test_rounding' (27) panicked at src/lib.rs:2:3:\nboom", "", ["named"]),
    (f"    at Object.toBe (cart.test.js:4:20)\n{JEST_VERDICT}", "", ["title"]),
    (f"    at Object.toBe (cart.test.js:7:20)\n{JEST_VERDICT}", "", []),
    (f"  console.error\n    at Object.error (cart.test.js:3:5)\n{JEST_VERDICT}", "", []),
    ('  2|   it("keeps the cart after a login", () => {\n  3|     expect(1).toBe(2);\n   |     ^', "", ["title"]),
    ('  2 |   it("keeps the cart after a login", () => {});\n> 3 |   it("empties", () => {', "", []),
    (f'> 1 | require("@acme/money");\n    | ^\n{JEST_VERDICT}', "", ["import"]),
    ("E   ModuleNotFoundError: No module named 'psycopg2'", "", ["module"]),
    ("E   ModuleNotFoundError: No module named 'yamlx'", "", []),
    ("error[E0308]: mismatched types\n --> src/lib.rs:15:5", "", []),
    ("error[E0308]: mismatched types\n --> bindgen/output.rs:15:5", "", ["code and place"]),
    ("error TS2688: Cannot find type definition file for 'node'.", "", ["code as such"]),
    ("E   TypeError: can't compare offset-naive and offset-aware datetimes", "", ["call"]),
    ("thread 'big' panicked at src/lib.rs:2:31:\nattempt to add with overflow", "", ["panic"]),
    (LINKER, "", ["linker"]),
    (LINKER.replace("zstd_compress", "png_read"), "", []),
    (f"{FILES['ci.log']}cat: nope.log: No such file or directory", "cat ci.log nope.log", []),
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A person, and the names of their notes by id."""
    person = Person(tmp_path_factory.mktemp("ana")).register(offers=False, opening=False)
    for path, code in FILES.items():
        person.write(path, code)
    person.commit()
    with person.server() as server:
        for text, anchor in NOTES.values():
            server.call("save_memory", content=text, files=[anchor] if anchor else [])
    by_title = {text.partition("] ")[2].partition("\n")[0]: name for name, (text, _) in NOTES.items()}
    return person, {note["id"]: by_title[note["title"]] for note in person.json("log")}


def after_failure(person, output, command, session):
    return person.hook("PostToolUseFailure", session, tool_name="Bash", tool_input={"command": command}, error=output)


@pytest.mark.parametrize("case", range(len(CASES)))
def test_a_failure_brings_the_notes_about_it_and_no_others(shop, case):
    person, names = shop
    output, command, expected = CASES[case]
    heard = after_failure(person, output, command or "make check", f"case{case}").context
    assert [name for note_id, name in names.items() if note_id in heard] == expected


def test_explain_gives_what_the_hook_gives(shop):
    person, _ = shop
    heard = after_failure(person, READONLY, "make check", "explained").context
    assert "Root can write" in heard
    assert person.recall("explain", "--error", READONLY, "--text") == f"{heard}\n"
    report = person.json("explain", "--error", "-", "--command", "make check", stdin=READONLY)
    assert report["text"] == heard
    assert [each["title"] for each in report["dropped"]] == ["Cloning needs the network"]
    assert person.json("explain", "--error", "-")["text"] == ""


def test_explain_says_why_a_note_on_the_same_error_does_not_come(shop):
    person, _ = shop
    (dropped,) = person.json("explain", "--error", "error[E0308]: mismatched types")["dropped"]
    assert "about this error in other code" in dropped["why"]


def test_explain_brings_nothing_for_a_printed_log(shop):
    person, _ = shop
    assert person.json("explain", "--error", FILES["ci.log"], "--command", "cat ci.log")["text"] == ""


def test_any_mixture_of_outputs_gives_a_bounded_number_of_clues():
    pieces = [piece for output, _, _ in CASES for piece in output[:300].split(" ")] + ["\n", "::", " › ", "\0", "("] * 9
    chance = random.Random(1)
    for count in [*range(200), 200_000]:
        clues = failure_clues.read(" ".join(chance.choices(pieces, k=count)))
        assert max(map(len, clues[:5])) <= failure_clues.MOST_CLUES
