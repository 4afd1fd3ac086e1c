import hashlib
import secrets
from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import HttpError
from ninja.security import HttpBearer

from reservo_site.accounts.models import Ability, ApiToken, User

SECRET_BYTES = 32
# A write on every request would make readers queue behind SQLite's single writer.
LAST_USED_PRECISION = timedelta(minutes=5)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(user: User, name: str, key: str = "") -> tuple[ApiToken, str]:
    """A new token and its secret, which cannot be shown again. Without a `key`, the secret is random."""
    secret = secret_from(key or secrets.token_urlsafe(SECRET_BYTES))
    return ApiToken.objects.create(user=user, name=name, prefix=secret[:8], digest=_digest(secret)), secret


def secret_from(key: str) -> str:
    return f"rr_{key}"


def find(secret: str) -> ApiToken | None:
    return ApiToken.objects.filter(digest=_digest(secret)).first()


class TokenAuth(HttpBearer):
    def __init__(self, ability: Ability) -> None:
        super().__init__()
        self.ability = ability

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        live = ApiToken.objects.filter(revoked_at=None, user__is_active=True)
        found = live.select_related("user").filter(digest=_digest(token)).first()
        if found is None:
            return None
        if not found.user.can(self.ability):
            raise HttpError(403, f"The {found.user.role} role may not do this.")
        now = timezone.now()
        if found.last_used_at is None or now - found.last_used_at > LAST_USED_PRECISION:
            live.filter(pk=found.pk).update(last_used_at=now)
        request.user = found.user
        return found.user
