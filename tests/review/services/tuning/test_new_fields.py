from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import DocType, built_in
from review.models import DocumentType
from review.services.tuning import doctypes, drafts, new_fields

CARRIER = {"name": "carrier", "kind": "text", "labels": ["Transportista"]}


def own_version(without):
    fields = [field for field in built_in("invoice").to_json()["fields"] if field["name"] not in without]
    return DocType.from_json({"name": "invoice", "fields": [*fields, CARRIER]})


def test_an_own_version_from_before_the_new_fields_is_offered_them_as_a_draft(admin, client_for):
    client, added = client_for(admin), roles.added_fields("invoice")
    DocumentType.objects.filter(name="invoice").delete()
    doctypes.publish(own_version(without=added), admin)
    doctypes.install_built_in()
    assert "Add them to a draft" in client.get("/doctypes/").text
    client.post("/doctypes/invoice/draft/new-fields/", {"seen": drafts.find("invoice").stamp})
    working = drafts.find("invoice")
    assert list(working.doc_type.by_name) == [*built_in("invoice").by_name, "carrier"]
    assert not set(added) & working.live.doc_type.by_name.keys()
    assert "Add them to a draft" not in client.get("/doctypes/invoice/").text


def test_a_field_that_an_admin_removed_is_not_offered(admin):
    doctypes.publish(own_version(without=["iban"]), admin)
    assert new_fields.offered(drafts.find("invoice")) == []
