import io
import json
import zipfile

import pytest
from django.core.management import call_command

from reservo_site import originals
from review.services.pipeline import files
from review.services.reviewing import annexes
from review.services.reviewing.claims import Refused
from tests.support.documents import add_case, fresh
from tests.support.scripted import CASES

pytestmark = pytest.mark.usefixtures("prepared")
HARMS = {"damaged": lambda path: path.write_bytes(path.read_bytes()[:20]), "missing": lambda path: path.unlink()}


def verify():
    out, code = io.StringIO(), 0
    try:
        call_command("verify", "--json", stdout=out, stderr=io.StringIO())
    except SystemExit as ended:
        code = ended.code
    return code, [json.loads(line) for line in out.getvalue().splitlines()]


@pytest.mark.parametrize("state", HARMS)
def test_verify_names_a_bad_original_and_the_same_upload_repairs_it(state):
    document, _ = add_case("factura-correcta"), add_case("total-no-cuadra")
    assert verify() == (0, [])
    HARMS[state](originals.path_of(document.digest))
    named = [{"id": document.pk, "file": "factura-correcta.txt"}]
    assert verify() == (1, [{"sha256": document.digest, "state": state, "documents": named}])
    with pytest.raises(files.StorageError):
        files.original(document.files.get())
    add_case("factura-correcta")
    assert verify() == (0, [])
    assert (fresh(document).status, fresh(document).revision) == ("approved", 1)


def test_attaching_an_annex_again_repairs_it(reviewer):
    document, annex = add_case("total-no-cuadra"), (CASES / "retencion.txt").read_bytes()
    annexes.attach_upload(document.pk, reviewer, [(annex, "annex.txt")])
    type(document).objects.update(status="needs_review")
    HARMS["damaged"](originals.path_of(originals.digest_of(annex)))
    with pytest.raises(Refused, match="already part"):
        annexes.attach_upload(document.pk, reviewer, [(annex, "annex.txt")])
    assert verify() == (0, [])


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("state", HARMS)
def test_a_backup_names_a_bad_original_and_holds_the_others(state, tmp_path):
    bad, good, said = add_case("factura-correcta"), add_case("total-no-cuadra"), io.StringIO()
    HARMS[state](originals.path_of(bad.digest))
    call_command("backup", tmp_path / "backup.zip", stderr=said)
    assert f"{state.capitalize()}: factura-correcta.txt (document {bad.pk})" in said.getvalue()
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert [name for name in archive.namelist() if name.startswith("files/")] == [f"files/{good.digest}"]
        assert (f"damaged/{bad.digest}" in archive.namelist()) == (state == "damaged")
