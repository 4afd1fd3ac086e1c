"""An installation with one of everything, in which each text that a person or a file can supply holds markup."""

import re
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from reservo_site.accounts import people, tokens
from reservo_site.accounts.models import ApiToken
from reservo_site.claude import caps
from retrieval.models import Collection, UnansweredQuestion
from retrieval.services import questions
from review.extraction.doctypes.merge import Part
from review.findings.models import Context, Criterion, Effect, Finding, Import
from review.models import ExportLayout, Lesson, Supplier
from review.services import gate
from review.services.export import batches, layouts, webhooks
from review.services.reviewing import decisions, editing
from review.services.suppliers import companies
from review.services.suppliers import editing as suppliers
from review.services.tuning import building, drafts, replays
from tests.review.findings.builders import jsonl, line
from tests.review.findings.loading import load
from tests.review.services.pipeline.test_learning import invoice
from tests.safety.markup import MARKUP
from tests.support.documents import add
from tests.support.files import pdf_of
from tests.support.scripted import case

# A session is no part of the data, and a search is logged whoever makes it.
BOOKKEEPING = re.compile(r'django_session|"last_used_at" =|retrieval_loggedsearch|retrieval_unansweredquestion.*"last_')


class World:
    def __init__(self, users):
        self.users = users
        self.secrets = {role: tokens.issue(user, MARKUP)[1] for role, user in users.items()}
        # By the start of a pattern, the longest first: what its placeholders stand for, and its query.
        self.values, self.queries = {"/": {"version": 1, "position": 0, "number": 1, "format": "csv"}}, {}

    def address(self, pattern):
        values = {}
        for start in sorted(filter(pattern.startswith, self.values), key=len):
            values |= self.values[start]
        return re.sub(r"<(\w+)>", lambda found: str(values[found[1]]), pattern)

    def client(self, role, *, token=False, **options):
        if role != "anonymous" and token:
            return Client(headers={"Authorization": f"Bearer {self.secrets[role]}"}, **options)
        client = Client(**options)
        if role != "anonymous":
            client.force_login(self.users[role], backend="django.contrib.auth.backends.ModelBackend")
        return client

    def send(self, client, method, pattern, query=None, **headers):
        """The response, with the statements that changed data in `writes`. They are undone."""
        given = next((values for start, values in self.queries.items() if pattern.startswith(start)), {}) | (
            query or {}
        )
        body = ("{}", "application/json")
        if not pattern.startswith("/api/"):
            body = urlencode(given), "application/x-www-form-urlencoded"
        address = f"{self.address(pattern)}?{urlencode(given)}"
        with transaction.atomic(), CaptureQueriesContext(connection) as captured:
            response = client.generic(method, address, *(() if method == "GET" else body), headers=headers)
            statements = [query["sql"] for query in captured]
            transaction.set_rollback(True)
        writes = [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE"))]
        response.writes = [sql for sql in writes if not BOOKKEEPING.search(sql)]
        return response


@pytest.fixture
def world(reviewer, analyst, admin, receiver, client_for):
    world = World({"reviewer": reviewer, "analyst": analyst, "admin": admin})
    caps.control()
    webhook = webhooks.add(f"{receiver.url}?{MARKUP.replace(' ', '')}", admin)
    webhooks.pause(webhook, admin, True)
    colleague = people.add(admin, MARKUP, "reviewer", "")
    world.values["/"] |= {"webhook_id": webhook.pk, "user_id": colleague.pk, "token_id": ApiToken.objects.first().pk}
    _documents(world, colleague)
    _register(world, admin)
    _draft(world, admin)
    _findings(world, admin)
    _collection(world, admin, client_for(admin))
    return world


def _documents(world, user):
    taught = add(invoice("Our mark: K-17", vendor=f"{MARKUP} Ltd"), f"{MARKUP}.txt")
    typed = {"invoice_number": editing.Typed("K-17"), "vendor_name": editing.Typed(f"{MARKUP} Ltd")}
    editing.enter(taught.pk, user, typed)
    gate.approve(taught.pk, user)
    with batches.of_new(batches.approved(), user) as new:
        list(new)
    document = add(pdf_of(case("total-no-cuadra").replace("Sala Sur, jornada", "<x-typed>") + MARKUP), f"{MARKUP}.pdf")
    editing.enter(document.pk, user, {"vendor_name": editing.Typed(MARKUP), "invoice_number": editing.Typed(MARKUP)})
    editing.waive(document.pk, user, document.sheet.open_errors[0].key, MARKUP)
    decisions.assign(document.pk, user, user)
    decisions.skip(document.pk, user, MARKUP)
    add(b"", f"{MARKUP}.png")
    world.values["/"] |= {"document_id": document.pk, "batch_id": new.batch.pk}
    world.values["/lessons/"] = {"pk": Lesson.objects.first().pk}


def _register(world, admin):
    supplier = suppliers.correct(Supplier.objects.get().pk, [f"{MARKUP} Ltd", MARKUP], [], MARKUP[:60], admin)
    suppliers.add_account(supplier.pk, "ES9121000418450200051332", MARKUP, admin)
    layout = ExportLayout(name=MARKUP[:60], columns=[{"source": "vendor_name", "heading": MARKUP}])
    layouts.save(layout, admin)
    company = companies.add(f"Buyer of {MARKUP}", "", admin)
    world.values["/"] |= {"supplier_id": supplier.pk, "layout_id": layout.pk, "company_id": company.pk}


def _draft(world, admin):
    def describe(section, name, **changes):
        part, doc_type = Part(section, name), drafts.find("invoice").doc_type
        drafts.change("invoice", admin, part, part.of(doc_type) | changes, part.stamp(doc_type))

    describe("fields", "vendor_name", description=MARKUP, title=MARKUP, labels=[MARKUP])
    drafts.publish("invoice", admin, MARKUP, drafts.find("invoice").stamp)
    describe("rules", "lines_sum_to_total", message=MARKUP)
    example = building.add_example("invoice", admin, pdf_of(invoice(MARKUP, vendor=f"{MARKUP} Ltd")), f"{MARKUP}.pdf")
    replay = replays.start("invoice", admin, drafts.find("invoice").stamp)
    replays.work(replay.pk)
    names = {"name": "invoice", "field": "vendor_name", "table": "line_items", "rule": "lines_sum_to_total"}
    world.values["/doctypes/"] = names | {"number": 2}
    world.values["/doctypes/<name>/fields/<table>/"] = {"field": "amount"}
    world.values["/doctypes/<name>/replays/"] = {"number": replay.pk}
    world.values["/doctypes/<name>/examples/"] = {"number": example.pk, "position": 1}


def _findings(world, admin):
    texts = dict.fromkeys(("repository", "path", "category", "detected_pattern", "message", "snippet"), MARKUP)
    load(jsonl(line(**texts), line(**texts, line=2, status="dismissed", reason=MARKUP)), admin, MARKUP)
    criterion = Criterion.objects.create(pattern=MARKUP, context="test", version=1, effect=Effect.NARROW, text=MARKUP)
    finding = Finding.objects.first()
    world.values["/"] |= {"finding_id": finding.pk}
    world.values["/findings/"] = {"pk": finding.pk}
    world.values["/findings/import/"] = {"pk": Import.objects.get().pk}
    world.values["/findings/criteria/"] = {"pk": criterion.pk}
    world.values["/findings/contexts/"] = {"pk": Context.objects.get().pk}
    world.queries["/findings/"] = {"pattern": MARKUP, "context": "test"}


def _collection(world, admin, client):
    text = (
        f"# Refunds {MARKUP}\n\nRefunds take five days {MARKUP}.\n\n## More {MARKUP}\n\nSee [this](a.md), [it](b.md)."
    )
    file = SimpleUploadedFile("refunds.md", text.encode())
    client.post("/playground/collections/", {"collection": "policies", "files": file})
    collection = Collection.objects.get()
    document = collection.documents.get()
    questions.mark_unhelpful(collection, f"refunds {MARKUP}", admin)
    saved = questions.save(collection, f"refunds {MARKUP}", document.chunks.first().chunk_id, admin)
    world.values["/playground/documents/"] = {"pk": document.pk}
    world.values["/playground/unanswered/"] = {"pk": UnansweredQuestion.objects.get().pk}
    world.values["/playground/saved/"] = {"pk": saved.pk}
    world.queries["/playground/"] = {"collection": "policies", "doc": document.doc_id, "q": f"refunds {MARKUP}"}
