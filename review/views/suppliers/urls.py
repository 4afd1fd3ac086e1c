from django.urls import path

from review.views.suppliers import companies, policies, register

urlpatterns = [
    path("suppliers/", register.listing, name="suppliers"),
    path("suppliers/import/", register.import_list, name="import_suppliers"),
    path("suppliers/<int:supplier_id>/", register.page, name="supplier"),
    path("suppliers/<int:supplier_id>/edit/", register.edit, name="edit_supplier"),
    path("settings/companies/", companies.page, name="companies"),
    path("settings/companies/<int:company_id>/", companies.change, name="company"),
    path("settings/holds/", policies.page, name="hold_policies"),
]
