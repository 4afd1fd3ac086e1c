from reservo_site.accounts import audit


def test_an_admin_hides_sections_from_some_people_or_from_all(client_for, admin, reviewer, analyst):
    def menu_of(user):
        page = client_for(user).get("/queue/").text
        return [name for name in ("playground", "findings") if f'href="/{name}/"' in page]

    ticks = {"listed": f"{admin.pk} {reviewer.pk}", "playground": [admin.pk], "findings": [admin.pk, reviewer.pk]}
    client_for(admin).post("/settings/menu/", ticks)
    both = ["playground", "findings"]
    assert [menu_of(user) for user in (reviewer, admin, analyst)] == [["findings"], both, both]
    assert audit.trail(reviewer).last().after == ["playground"]
    assert client_for(reviewer).get("/playground/").status_code == 200

    client_for(admin).post("/settings/menu/", ticks | {"hide_all": "findings"})
    assert [menu_of(user) for user in (reviewer, admin)] == [[], ["playground"]]
