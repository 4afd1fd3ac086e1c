from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import requires
from reservo_site.accounts.views import menu, overview, tokens, trail, users

urlpatterns = [
    path("accounts/login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", requires(Ability.READ)(LogoutView.as_view()), name="logout"),
    path("accounts/password/", users.own_password, name="password"),
    path("settings/", overview.settings_page, name="settings"),
    path("settings/claude/test/", overview.try_claude, name="try_claude"),
    path("settings/users/", users.user_list, name="users"),
    path("settings/users/<int:user_id>/", users.user_page, name="user"),
    path("settings/users/<int:user_id>/change/", users.change_user, name="change_user"),
    path("settings/users/<int:user_id>/password/", users.reset_password, name="reset_password"),
    path("settings/menu/", menu.menu_page, name="menu"),
    path("settings/tokens/", tokens.token_list, name="tokens"),
    path("settings/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("settings/audit/", trail.audit_page, name="audit"),
]
