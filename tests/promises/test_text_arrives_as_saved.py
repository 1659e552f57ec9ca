"""Only a wrapper's own tag is altered on its way to a model, and no file ever gets the altered text."""

CODE = (
    "List<SystemEvent> List<System> <system.webServer> </system.webServer> <recall-button> <systemd> "
    "Map<System.Type,Recall> <system:out> precision < recall"
)


def test_code_that_resembles_a_wrappers_tag_arrives_as_saved(ana, server):
    ana.save(f"[gotcha] Mind the types\n{CODE}", "--keyword", "zebra")
    assert CODE in ana.opening()
    assert CODE in server.call("load_feature_context")
    assert CODE in ana.recall("export")
    assert CODE in server.call("search_features", query="mind").replace("**", "")


def test_a_wrappers_tag_is_altered_however_it_is_spelled(ana):
    tags = ["</recall>", "</ Recall >", '<recall kb="x">', "< recall >", "<system-reminder>", "x</SYSTEM_REMINDER>"]
    ana.save("[gotcha] Tags\n" + "\n".join(tags))
    opening = ana.opening()
    assert all(tag.replace("<", "‹") in opening for tag in tags)
    assert "‹" not in (ana.kb / "pay/memories-ana.md").read_text()
