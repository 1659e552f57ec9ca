def test_what_is_saved_on_a_branch_opens_the_next_conversation_there_and_nowhere_else(ana, server):
    reply = server.call("save_memory", content="[gotcha] Split refunds lose a cent\nEach line is rounded alone.")
    assert "shop/pay" in reply
    assert len(reply) <= 300
    assert ana.opening("second").count("Each line is rounded alone") == 1
    assert ana.prompt("why do split refunds lose a cent?", session="second") == {}

    ana.switch("main").switch("feat/search")
    server.call("save_memory", content="[idea] Try trigram indexes")
    elsewhere = ana.opening()
    assert "trigram" in elsewhere
    assert "rounded alone" not in elsewhere
