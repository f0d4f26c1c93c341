"""Backups from the Setup page, on a station in a process of its own."""

import zipfile

from playwright.sync_api import expect

from tests.support.browser import PHONE, tap
from tests.support.mosquitto import wait_until
from tests.support.processes import StationProcess
from tests.support.sites import FROM_ELSEWHERE, serving


def test_setup_downloads_a_backup_and_restores_it_on_another_station(tmp_path, visit):
    with serving(tmp_path / "old") as site, visit(site.url, PHONE) as phone:
        site.land(("d20", 17, "red"))
        site.http.post("/api/kept", json={"asks": [{"label": "Stealth"}]})
        photo = site.http.get("/api/photos/000001.jpg").content
        for name in ("whole.zip", "small.zip"):
            phone.open("/setup").get_by_label("With the throws' photos").set_checked(name == "whole.zip")
            with phone.page.expect_download() as download:
                tap(phone, "Download a backup")
            assert download.value.suggested_filename.startswith("dicestation-table-")
            download.value.save_as(tmp_path / name)
    assert {*zipfile.ZipFile(tmp_path / "small.zip").namelist()} - {"profile/camera.json"} == {
        "backup.json",
        "settings.toml",
        "history.sqlite3",
        "kept.json",
    }
    (tmp_path / "junk.zip").write_text("not a backup")

    with StationProcess(tmp_path) as new, visit(f"http://127.0.0.1:{new.port}/", PHONE) as phone:
        new.send("answer", answer=[3])
        player = FROM_ELSEWHERE | {"Authorization": f"Bearer {new.http.get('/api/access').json()['token']}"}
        assert (
            new.http.post("/api/restore", content=(tmp_path / "whole.zip").read_bytes(), headers=player).status_code
            == 403
        )
        page = phone.open("/setup")
        page.locator("#backups [type=file]").set_input_files(tmp_path / "junk.zip")
        tap(phone, "Restore")
        expect(page.locator("dialog")).to_contain_text("is not a Dice Station backup")
        tap(phone, "Close")
        assert [roll["outcome"]["total"] for roll in new.rolls()] == [3]

        page.locator("#backups [type=file]").set_input_files(tmp_path / "whole.zip")
        tap(phone, "Restore")
        expect(page.locator("#warnings")).to_contain_text("The history is from a backup")
        phone.audit()
        assert [roll["outcome"]["total"] for roll in new.rolls()] == [17]
        assert new.http.get("/api/photos/000001.jpg").content == photo
        assert new.http.get("/api/kept", headers=player).json()["asks"] == [{"label": "Stealth"}]
        tap(phone, "Dismiss")
        wait_until(lambda: not new.state()["warnings"])
        phone.forgive("Failed to load resource")
        phone.page.close()
        new.kill()
        new.start()
        assert not new.state()["warnings"]
        assert new.stop() == 0
