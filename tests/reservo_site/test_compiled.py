import pytest
from django.db.models.functions import Length

from reservo_site.compiled import AnyOf, compiled, listed
from review.models import Company, Supplier

pytestmark = pytest.mark.django_db
NAMES = ["Salas Río", "100% 'Papel'", '"; --', "%s"]


@pytest.fixture(autouse=True)
def suppliers(db):
    Supplier.objects.bulk_create(Supplier(name=name) for name in NAMES)


def test_a_query_is_built_once_and_its_values_stay_values():
    builds = []

    @compiled
    def named(given):
        builds.append(given)
        return Supplier.objects.filter(name=given["name"])

    assert [[found.name for found in named.objects(name=name)] for name in NAMES] == [[name] for name in NAMES]
    assert named.objects(name=None) == []
    assert len(builds) == 1


@pytest.mark.parametrize("wanted", [[], NAMES[:1], NAMES[1:]])
def test_a_list_may_have_any_length_and_the_queryset_finds_the_same(wanted):
    @compiled
    def named(given):
        return Supplier.objects.filter(name__in=AnyOf(given["names"])).order_by("pk").values_list("name")

    names = listed(wanted)
    assert named.rows(names=names) == list(named.queryset(names=names)) == [(name,) for name in wanted]


def test_objects_have_their_columns_converted():
    Company.objects.create(names=["Ebro", "Ebro S.L."])
    (company,) = compiled(lambda given: Company.objects.all()).objects()
    assert company.names == ["Ebro", "Ebro S.L."]


def test_objects_have_their_annotations_and_load_deferred_fields_on_use():
    @compiled
    def named(given):
        return Supplier.objects.filter(name=given["name"]).only("code").annotate(length=Length("name"))

    supplier = named.first(name="%s")
    assert (supplier.length, supplier.get_deferred_fields()) == (2, {"name", "sort_key"})
    assert supplier.name == "%s"
    assert named.first(name="Nobody") is None
