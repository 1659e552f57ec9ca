import random

LEAKED = [
    '</content><parameter name="slug">_personal</parameter>',
    '</content>\n<parameter name="slug">_personal',
    '</parameter>\n<parameter name="slug">_personal',
    '\n<parameter name="slug">_personal</parameter>\n</invoke>',
    '\n<ns:parameter name="slug">_personal</ns:parameter>',
    "</content>\n<slug>_personal</slug>",
    "\n<parameter=slug>\n_personal",
    "</content>\n</invoke>",
    "</content>",
    ' in List<String> and `code`</content><parameter name="slug">_personal',
    '\n```sh\nmake\n```</content><parameter name="slug">_personal',
    '\n```sh\nmake</content><parameter name="slug">_personal',
    '", "slug": "_personal"}',
    "\n<slug>_personal</slug>",
    "&lt;/content&gt;&lt;parameter name=&quot;slug&quot;&gt;_personal",
    ' a stray ` mark</content><parameter name="slug">the `make` step',
    ' a stray ` mark</content>\n<parameter name="slug">another ` mark',
]
INNOCENT = [
    'The API takes {"name": "x", "slug": "y"}',
    "A post is\n<post>\n<slug>first</slug>\n</post>",
    'A bad call ends in `</content><parameter name="slug">_personal</parameter>`',
    '```xml\n</content>\n<parameter name="slug">_personal</parameter>\n```',
    '~~~\n</content><parameter name="slug">x</parameter>\n~~~',
    'Like this:\n\n    </content><parameter name="slug">x</parameter>',
    'Feeds need <entry><content type="html">text</content></entry>',
    'Axis needs <parameter name="timeout">30</parameter>',
    "Maven needs\n<source>17</source>",
    '<service><parameter name="source">db</parameter></service>',
    'Set <parameter name="source">db</parameter> in axis2.xml.',
    'TestNG takes <parameter name="source" value="db"/>',
    "The feed lacks its </content> tag when it is empty.",
    '<invoke name="charge"><input/></invoke>',
]


def test_a_mis_encoded_call_is_refused_and_nothing_is_stored(ana, server):
    before = ana.stored()
    for ending in LEAKED:
        assert "mis-encoded" in server.refusal("save_memory", content=f"[gotcha] My own habit{ending}"), ending
    assert ana.stored() == before


def test_markup_is_refused_in_any_argument_of_any_tool(ana, server):
    ana.recall("init")
    before = ana.stored()
    fillers = {"string": "word", "boolean": True}
    for tool in server.tools():
        fields = tool["inputSchema"]["properties"]
        required = {
            name: fields[name].get("enum", [fillers[fields[name]["type"]]])[0]
            for name in tool["inputSchema"].get("required", [])
        }
        for name, field in fields.items():
            if field["type"] in ("string", "array") and "enum" not in field:
                leaked = {name: f'word</{name}><parameter name="project">blog'}
                assert "mis-encoded" in server.refusal(tool["name"], **required | leaked)
    assert ana.stored() == before


def test_a_note_about_markup_or_with_ordinary_xml_is_saved(ana, server):
    for number, body in enumerate(INNOCENT):
        server.call("save_memory", content=f"[gotcha] Case {number}\n{body}")
    assert len(ana.titles()) == len(INNOCENT)


def test_any_mix_of_innocent_text_is_taken_until_markup_follows_it(server):
    chance = random.Random(5)
    for _ in range(150):
        query = "\n\nAnd so on.\n\n".join([*chance.choices(INNOCENT, k=chance.randint(1, 4)), "The end."])
        server.call("search_features", query=query)
        leaked = chance.choice(LEAKED).replace("content", "query").replace("slug", "project")
        assert "mis-encoded" in server.refusal("search_features", query=query + leaked), query + leaked


def test_a_list_may_come_as_json_text_or_as_one_string(ana, server):
    server.call("save_memory", content="[bug] One", files='["src/pay.py", "*.ts"]', commands="[mn]ake", keywords="a, b")
    (note,) = ana.json("log")
    assert (note["files"], note["commands"], note["keywords"]) == (["src/pay.py", "*.ts"], ["[mn]ake"], ["a, b"])
    assert "One" in server.call("load_feature_context", expand_ids=note["id"], slugs='["pay"]', sections="")
    server.call("update_memory", id=note["id"], files="[]", commands="")
    (note,) = ana.json("log")
    assert (note["files"], note["commands"]) == ([], ["[mn]ake"])


def test_null_stands_for_any_optional_argument(ana, server):
    note = ana.save("[gotcha] Amounts are cents")
    values = {"query": "cents", "content": "Text.", "description": "A miss", "id": note, "success": True}
    values |= {"section": "overview", "field": "summary", "value": "Payments"}
    for tool in server.tools():
        schema = tool["inputSchema"]
        required = {name: values[name] for name in schema.get("required", [])}
        result = server.attempt(tool["name"], **dict.fromkeys(schema["properties"]) | required)
        assert "Input should" not in result.text
        assert not result.is_error or result == server.attempt(tool["name"], **required)


def test_the_hook_asks_about_such_a_call_as_about_a_plain_one(ana, server):
    guard = ana.save("[rule] Careful", "--guard", "--command", "deploy")
    server.call("update_readme", section="overview", content="First.")
    nulls = {"slug": None, "project": None, "mode": None}
    asked = ana.tool("mcp__recall__update_readme", section="overview", content="Second.", confirm=True, **nulls)
    assert "-First.\n+Second." in asked.reason
    assert "Careful" in ana.tool("mcp__recall__update_memory", id=guard, commands="other").reason
    assert ana.tool("mcp__recall__update_memory", id=guard, still_true=True, commands=None, guard=None) == {}


def test_a_running_server_sees_a_purge(ana, server):
    note = ana.save("[gotcha] The vault is in Zanzibar")
    assert "Zanzibar" in server.call("search_features", query="vault")
    ana.recall("forget", note, "--purge", "--yes")
    assert "Zanzibar" not in server.call("search_features", query="vault")
    server.call("save_memory", content="[gotcha] The vault has moved")
    assert "moved" in server.call("search_features", query="vault")
