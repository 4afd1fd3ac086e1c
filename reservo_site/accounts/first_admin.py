from django.conf import settings

from reservo_site.accounts.models import Role, User
from reservo_site.accounts.people import generated_password


def create_first_admin() -> str | None:
    """Create `admin` if there is no user yet. Returns the password if it had to be generated."""
    if User.objects.exists():
        return None
    chosen = settings.RESERVO.admin_password
    password = chosen.get_secret_value() if chosen else generated_password()
    User.objects.create_user("admin", password=password, role=Role.ADMIN)
    return None if chosen else password
