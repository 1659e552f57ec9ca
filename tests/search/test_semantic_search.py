import json
import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from kb_recall.errors import RefusedError
from kb_recall.search import embedding, model_install
from kb_recall.store.home import Home

REFUNDS = "[gotcha] Split refunds can lose a cent\nEach line is rounded alone."
PARAPHRASE = "customers are reimbursed a penny short"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The real model's folder. It is downloaded in this process, which has the variables that the network needs."""
    home = Home(str(tmp_path_factory.mktemp("store")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", home.path)
        try:
            model_install.install_model(home)
        except RefusedError as refusal:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(refusal))
    return home.setting("semantic_model")


def turn_on(person, folder):
    return model_install.install_model(Home(str(person.store)), str(folder))


def ids(person, *arguments):
    return [hit["id"] for hit in person.json("search", *arguments) if hit["id"]]


def vector_file(person):
    (path,) = (person.store / ".cache").rglob("vectors-*.db")
    return path


def count_vectors(person):
    with closing(sqlite3.connect(vector_file(person))) as db:
        return db.execute("SELECT count(*) FROM vectors").fetchone()[0]


def test_a_paraphrase_is_found_once_the_model_is_set_up_and_an_unrelated_query_is_not(ana, model):
    note = ana.save(REFUNDS)
    exact = ana.save("The compiler says TS2345 for a branded type")
    assert ids(ana, PARAPHRASE) == []
    assert model in turn_on(ana, model)
    assert ids(ana, PARAPHRASE) == [note]
    assert ids(ana, "TS2345") == [exact]
    assert ids(ana, PARAPHRASE, "--tag", "rule") == []
    assert ids(ana, "banana smoothie recipe") == []
    assert not (ana.home / ".cache").exists()  # where the runtime's telemetry would keep its id


def test_a_running_server_follows_saves_and_retirements(ana, server, model):
    turn_on(ana, model)
    assert "Nothing matches" in server.call("search_features", query=PARAPHRASE)
    note = ana.save(REFUNDS)
    assert note in server.call("search_features", query=PARAPHRASE)
    newer = ana.save(f"[supersedes:{note}] Use the Allocation class")
    assert f"[id:{newer}]" in server.call("search_features", query=PARAPHRASE)
    ana.delete_cache()
    assert f"[id:{newer}]" in server.call("search_features", query=PARAPHRASE)


def test_many_new_notes_are_found_by_their_words_while_a_job_embeds_them(ana, model):
    turn_on(ana, model)
    entries = [f"- **2026-01-05** [id:{n:08x}]: Warehouse {n} closes early\n" for n in range(60)]
    ana.write(ana.kb / "old" / "memories-ben.md", "".join(entries))
    assert ids(ana, "warehouse 17")[0] == f"{17:08x}"
    for _ in range(600):
        if count_vectors(ana) == len(entries):
            break
        time.sleep(0.1)
    assert ids(ana, "depot shuts sooner")


def copy_as_release_1_left_it(model, folder):
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(os.path.join(model, name), folder / name)
    return folder


def write_config(folder, name, **settings):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(settings))


def test_length_and_pooling_come_from_the_models_own_files(model, tmp_path):
    def vector(folder, words, last):
        return embedding.load(str(folder)).embed("word " * words + last).tolist()

    assert vector(model, 253, "cat") != vector(model, 253, "dog")
    assert vector(model, 254, "cat") == vector(model, 254, "dog")
    copy = copy_as_release_1_left_it(model, tmp_path)
    assert vector(copy, 253, "cat") == vector(model, 253, "cat")
    write_config(copy, "sentence_bert_config.json", max_seq_length=16)
    assert vector(copy, 14, "cat") == vector(copy, 14, "dog")
    by_mean = vector(copy, 0, "cat")
    write_config(copy, "1_Pooling/config.json", pooling_mode_cls_token=True, pooling_mode_mean_tokens=False)
    by_first_token = vector(copy, 0, "cat")
    assert by_first_token != by_mean
    write_config(copy, "1_Pooling/config.json", pooling_mode="cls")
    assert vector(copy, 0, "cat") == by_first_token
    write_config(copy, "1_Pooling/config.json", pooling_mode_weightedmean_tokens=True)
    with pytest.raises(RefusedError, match="Choose another model"):
        embedding.load(str(copy))


def test_vectors_made_under_other_settings_are_not_used(ana, model, tmp_path):
    note = ana.save(REFUNDS)
    copy = copy_as_release_1_left_it(model, tmp_path / "model")
    turn_on(ana, copy)
    with closing(sqlite3.connect(vector_file(ana))) as db, db:
        db.execute("UPDATE vectors SET vector = zeroblob(length(vector))")
    assert ids(ana, PARAPHRASE) == []
    write_config(copy, "sentence_bert_config.json", max_seq_length=128)
    assert ids(ana, PARAPHRASE) == [note]


def test_a_notes_vector_ignores_its_layout_and_takes_in_later_passages(model):
    embed = embedding.load(model).embed_note
    assert embed("## Split refunds\n\ncan lose\na cent").tolist() == embed("Split refunds can lose a cent").tolist()
    opening = "The team met and weighed each of the options. " * 30
    about_refunds = embed(opening + f"{REFUNDS} " * 10)
    about_avatars = embed(opening + "Avatars are cached for a day. " * 25)
    assert about_refunds @ embed(PARAPHRASE) > about_avatars @ embed(PARAPHRASE)


def test_damaged_vectors_are_made_again(ana, model):
    note = ana.save(REFUNDS)
    turn_on(ana, model)
    damaged = vector_file(ana)
    for path in damaged.parent.glob("vectors-*"):
        path.unlink()
    damaged.write_bytes(b"rubbish" * 1000)
    assert ids(ana, PARAPHRASE) == [note]


def test_a_purged_notes_vector_goes(ana, model):
    note = ana.save(REFUNDS)
    turn_on(ana, model)
    before = count_vectors(ana)
    ana.recall("forget", note, "--purge", "--yes")
    assert ids(ana, PARAPHRASE) == []
    assert count_vectors(ana) == before - 1


def test_a_hook_never_loads_the_model(ana, model):
    ana.save(REFUNDS)
    turn_on(ana, model)
    payload = f'{{"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": ".", "prompt": "{PARAPHRASE}"}}'
    done = ana.run(ana.scripts / "recall", "hook", "claude", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "kb_recall.search.wording" in done.stderr
    assert "numpy" not in done.stderr


def test_a_folder_without_a_working_model_is_refused(ana, model, tmp_path):
    with pytest.raises(RefusedError, match="holds no embedding model"):
        turn_on(ana, tmp_path)
    shutil.copy(os.path.join(model, "tokenizer.json"), tmp_path)
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(RefusedError, match="cannot be used"):
        turn_on(ana, tmp_path)
    assert not Home(str(ana.store)).setting("semantic_model")


def test_without_the_model_search_is_by_text(ana, tmp_path):
    ana.register(semantic_model=str(tmp_path / "gone"))
    note = ana.save(REFUNDS)
    assert ids(ana, "refunds") == [note]


def test_without_the_extra_setup_names_it(ana, monkeypatch):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with pytest.raises(RefusedError, match=r"\[semantic\]"):
        turn_on(ana, "")
