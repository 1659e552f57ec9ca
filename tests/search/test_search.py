import json

import pytest
from support.searching import ids, write_journal

REFUNDS = "[gotcha] Split refunds can lose a cent\nEach line is rounded alone, so give the remainder to the last."


def test_the_server_and_the_command_line_give_the_same_ranking(ana, server):
    passing = ana.save("Invoices are sent at night\nThey list refunds too.")
    best = ana.save(REFUNDS)
    ana.save("Sessions live in Redis")
    assert ids(ana, "split refund") == [best, passing]
    reply = server.call("search_features", query="split refund")
    assert reply.index(best) < reply.index(passing)
    assert "They list **refunds** too." in reply


def test_words_are_found_however_they_are_written(ana, server):
    write_journal(
        ana,
        "old",
        {
            "aaaa0001": "Calling retry_job twice sends two mails",
            "aaaa0002": "parseHTTPReply drops trailers",
            "aaaa0003": "调用chargeCard之前必须检查余额",
            "aaaa0004": "src/billing/ledger.py is generated",
            "aaaa0005": "The compiler says TS2345 for a branded type",
            "aaaa0006": "The compiler says TS2346 for an overload",
            "aaaa0007": "Idempotency keys expire in the café's migration",
            "aaaa0008": "NOT IN skips nulls, and ?? does not",
            "aaaa0009": "余り物",
        },
    )
    wanted = {
        "aaaa0001": ["retryJob", "retry-job", '"retry job', "retry_job -mails", "retry NOT job", "mails xylophone"],
        "aaaa0002": ["parse_http_reply", "trailer", "trail*", "(trailers"],
        "aaaa0003": ["charge_card", "余额", "检查chargeCard"],
        "aaaa0004": ["src/billing/ledger.py", "ledger.py"],
        "aaaa0005": ["TS2345", "id:aaaa0005", "aaaa0005"],
        "aaaa0007": ["idempo", "idempotnecy", "migartion", "migratoin", "cafe", "exprie problem today"],
        "aaaa0008": ["NOT IN", "??"],
    }
    for note_id, queries in wanted.items():
        for query in queries:
            reply = server.call("search_features", query=query)
            assert note_id in reply, query
            assert reply.count("[id:") == 1, query


def test_a_query_with_nothing_to_find_is_no_error(ana, server):
    ana.save(f"{REFUNDS} It fails with E1234.")
    for query in ["", " ", "*", '"', "NOT", "a AND (", "NEAR(", "^", "\\", "E1235", "banana smoothie", "🙂", "\0"]:
        assert "Nothing matches" in server.call("search_features", query=query), query


def test_a_huge_query_or_limit_is_refused(ana, server):
    assert "20,000 characters" in server.refusal("search_features", query="word " * 5000)
    assert "limit" in server.refusal("search_features", query="word", limit=10**9)
    assert "limit" in server.refusal("search_features", query="word", limit=0)


def test_a_snippet_is_one_line_around_the_match(ana):
    filler = "Nothing happens here.\n" * 40
    ana.save(f"Deploys\n{filler}The **canary** needs\na warm cache.\n{filler}")
    ana.save(REFUNDS, "--file", "src/pay.py")
    ana.save("支付\n调用网关之前必须检查余额。")
    ana.save("Sessions live in Redis")

    def snippet(query):
        return ana.json("search", query)[0]["snippet"]

    assert "The **canary** needs a warm **cache**." in snippet("canary cache")
    assert len(snippet("canary cache")) < 200
    assert "**cent** · Each line is rounded" in snippet("cent")
    assert snippet("pay.py") == "src/**pay**.**py**"
    assert "必须**检查余额**。" in snippet("检查余额")
    assert snippet("redis") == ""


def test_filters_narrow_the_hits(ana):
    write_journal(ana, "old", {"aaaa0001": "[decision] Refunds go by card"}, date="2020-01-01")
    own = ana.save(REFUNDS)
    assert ids(ana, "refunds", "--tag", "gotcha") == [own]
    assert ids(ana, "refunds", "--since", "2021-01-01") == [own]
    assert ids(ana, "refunds", "--author", "ben") == ["aaaa0001"]
    assert ids(ana, "refunds", "--feature", "old") == ["aaaa0001"]
    assert ids(ana, "refunds", "--min-confidence", "0.9") == []


def test_a_filter_finds_a_weak_match_behind_many_better_ones(ana):
    write_journal(ana, "old", {f"{n:08x}": f"Refund case {n}" for n in range(1, 400)})
    own = ana.save("Invoices are sent at night\nThey list each refund, among much else.")
    assert ids(ana, "refund", "--author", "ana") == [own]


def test_a_retired_notes_words_lead_to_the_end_of_its_chain(ana):
    first = ana.save("Sessions live in memcached")
    second = ana.save(f"[supersedes:{first}] Sessions live in Redis")
    third = ana.save(f"[supersedes:{second}] Logins are signed cookies")
    assert [(hit["id"], hit["replaces"]) for hit in ana.json("search", "memcached")] == [(third, first)]
    assert ids(ana, "sessions cookies") == [third]
    assert ids(ana, "memcached", "--retired") == [first]
    assert ids(ana, "memcached", "--tag", "rule") == []

    ana.recall("forget", third, "--yes")
    assert ids(ana, "memcached cookies") == []
    assert ids(ana, "cookies", "--retired") == [third]


def test_notes_that_retire_each_other_lead_nowhere(ana):
    write_journal(ana, "old", {"aaaa0001": "[supersedes:bbbb0002] Tabs", "bbbb0002": "[supersedes:aaaa0001] Spaces"})
    assert ids(ana, "tabs") == []


def test_many_retired_notes_do_not_crowd_out_a_current_one(ana):
    write_journal(ana, "old", {f"{n:04x}aaaa": f"[supersedes:{n - 1:04x}aaaa] Quota {n}" for n in range(1, 300)})
    current = ana.save("Uploads are chunked\nOtherwise a large one would use up the quota at once.")
    assert set(ids(ana, "quota")) == {current, "012baaaa"}


def test_an_abandoned_features_decisions_are_still_found(ana):
    write_journal(ana, "old", {"aaaa0001": "[decision] Shard by tenant"})
    ana.write(ana.kb / "old" / "README.md", "---\nname: Old\nstatus: abandoned\n---\n")
    assert [(hit["id"], hit["retired"]) for hit in ana.json("search", "shard")] == [("aaaa0001", "abandoned")]


def test_a_promoted_note_is_one_hit_and_its_readmes_wording_is_found(ana):
    note = ana.save(REFUNDS)
    ana.recall("promote", note, "--yes")
    readme = ana.kb / "pay" / "README.md"
    ana.write(readme, readme.read_text().replace("the remainder", "the leftover"))
    assert ids(ana, "split refunds") == [note]
    assert [(hit["id"], hit["section"]) for hit in ana.json("search", "leftover")] == [(None, "critical_warnings")]


def test_a_readmes_text_is_a_hit_but_not_its_headings(ana):
    ana.write(ana.kb / "old" / "README.md", "# Old\n\n## Architecture\n\n### Queues\n\nWorkers drain two queues.\n")
    assert [hit["title"] for hit in ana.json("search", "queues")] == ["Workers drain two queues."]


@pytest.mark.parametrize("outcome", ["--success", "--failure"])
def test_of_two_equal_matches_the_more_trusted_comes_first(ana, outcome):
    write_journal(ana, "old", {"aaaa0001": "Retry uploads twice", "bbbb0002": "Retry uploads thrice"})
    first, second = ids(ana, "retry uploads")
    ana.recall("outcome", second if outcome == "--success" else first, outcome)
    assert ids(ana, "retry uploads") == [second, first]


def test_a_good_match_in_a_small_project_beats_a_poor_one_in_a_large(ana):
    blog = ana.home / "blog"
    blog.mkdir()
    ana.register(projects=[str(ana.project), str(blog)])
    notes = {f"{n:08x}": f"Ticket number {n}" for n in range(1, 500)}
    write_journal(ana, "old", notes | {"aaaa0001": "The feed is paged"})
    good = ana.save("The feed cache is stale for an hour", cwd=blog)
    assert ids(ana, "feed cache", "--project", "all") == [good, "aaaa0001"]


def test_a_search_of_known_words_loads_no_heavy_library(ana):
    ana.save(REFUNDS)
    done = ana.run(ana.scripts / "recall", "search", "refunds", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert json.loads(done.stdout)
    assert not [name for name in ("rapidfuzz", "numpy", "onnxruntime") if name in done.stderr]
