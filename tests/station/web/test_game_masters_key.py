import httpx

from tests.support.sites import FROM_ELSEWHERE, serving

THROW = {"type": "answer", "answer": [4]}


def bearer(token):
    return FROM_ELSEWHERE | {"Authorization": f"Bearer {token}"}


def test_the_key_is_told_only_to_the_own_screen_and_outlasts_a_restart(tmp_path):
    with serving(tmp_path) as site:
        key, token = site.http.get("/api/access/gm").json()["gm_token"], site.http.get("/api/access").json()["token"]
        assert key != token
        assert key not in site.http.get("/api/access").text + site.http.get("/setup").text
        for headers in (FROM_ELSEWHERE, bearer(token), bearer(key), {"Origin": "http://foundry.example"}):
            for path in ("/api/access/gm", "/api/access/gm/qr.svg"):
                assert site.http.get(path, headers=headers).status_code in (401, 403)
            assert site.http.post("/api/access/gm/renew", headers=headers).status_code in (401, 403)
        assert "game_master" not in site.http.get("/api/access", headers=bearer(token)).json()
    with serving(tmp_path) as site:
        reply = site.http.get("/api/access", headers=bearer(key))
        assert reply.json() == {"may_change": True, "own_screen": False, "game_master": True}
        site.http.cookies.clear()
        assert site.http.post("/api/commands", json=THROW, headers=bearer(key)).status_code == 200
        assert site.http.get("/api/rolls", headers=bearer(key)).headers["cache-control"] == "no-store"

        with httpx.stream("GET", f"{site.url}api/events", headers=bearer(key), trust_env=False) as stream:
            lines = stream.iter_lines()
            assert "event: state" in lines
            renewed = site.http.post("/api/access/gm/renew").json()["gm_token"]
            site.send("answer", answer=[5])
            assert "event: roll" not in list(lines)  # it has ended
        statuses = [site.http.post("/api/commands", json=THROW, headers=bearer(each)) for each in (key, renewed, token)]
        assert [reply.status_code for reply in statuses] == [401, 200, 200]
