from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import requires

urlpatterns = [
    path("accounts/login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", requires(Ability.READ)(LogoutView.as_view()), name="logout"),
]
