"""A history that is sent again lacks the commits that held a purged note. Teammates who have those still sync."""

from support.team import history_on, on_remote, sync_all, team, team_on_the_codes_remote


def test_teammates_syncs_work_again_and_the_purged_note_is_not_counted(tmp_path):
    remote, ana, bo, cy = team(tmp_path, "Ana", "Bo", "Cy")
    ana.save("[rule] Kept from the start")
    ana.recall("sync")
    start = on_remote(ana, remote, "rev-parse", "HEAD")
    note = ana.save("[gotcha] ZORGCORP hits the bug")
    ana.recall("sync")
    bo.save("[idea] Sent by Bo")
    sync_all(bo, cy)
    ana.recall("forget", note, "--purge", "--yes")
    on_remote(ana, remote, "update-ref", "HEAD", start)
    ana.recall("join", remote, "--only-mine", "--yes")
    ana.recall("sync")

    assert "Brought back 1 note" in bo.recall("share", remote, "--force", "--yes")
    cy.save("[idea] Not sent yet")
    sync_all(cy, ana)
    assert ana.titles() == ["Not sent yet", "Sent by Bo", "Kept from the start"]
    assert "ZORGCORP" not in history_on(ana, remote)


def test_the_documented_steps_take_a_purged_note_out_of_the_remotes_history(tmp_path):
    remote, ana, bo = team_on_the_codes_remote(tmp_path, "Ana", "Bo")
    note = ana.save("[gotcha] ZORGCORP hits the bug")
    bo.save("[idea] Sent by Bo")
    sync_all(ana, bo)
    ana.recall("forget", note, "--purge", "--yes")
    ana.recall("sync")
    ana.git("push", "-q", "origin", "--delete", "recall-kb")
    ana.recall("share", "origin", "--force", "--yes")
    assert "ZORGCORP" not in history_on(ana, remote)
    bo.save("[idea] Not sent yet")
    sync_all(bo, ana)
    assert ana.titles() == ["Not sent yet", "Sent by Bo"]
    assert "ZORGCORP" not in history_on(ana, remote)
