from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from reservo_site.config import load_config
from reservo_site.home import secret_key

RESERVO = load_config()
PACKAGE_DIR = Path(__file__).resolve().parent

SECRET_KEY = secret_key(RESERVO.home)
DEBUG = False

INSTALLED_APPS = [
    "reservo_site",
    "reservo_site.accounts",
    "review",
    "review.findings",
    "retrieval",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
    "axes",
]

# The site names its apps only in strings. Each of these is a function without arguments.
PREPARE_STEPS: list[str] = [
    "review.services.tuning.doctypes.install_built_in",
    "review.services.suppliers.upgrade.build_register",
    "review.findings.services.contexts.install",
]
# The rows that those steps write. A database with no others is empty, so `restore` may replace it unasked.
PREPARED_ROWS: dict[str, dict[str, Any]] = {
    "accounts.AuditEvent": {},
    "review.DocumentType": {},
    "review.Source": {"kind": "folder"},
    "review.TypeVersion": {"shipped": True},
    "findings.Context": {"name": "test"},
}
# Each of these yields a `damage.Use` for every stored original that its app needs.
ORIGINAL_USES: list[str] = ["review.queries.originals.uses", "review.queries.parts.originals"]
DEMO_LOADERS: list[str] = [
    "review.samples.load",
    "review.findings.samples.load",
    "retrieval.samples.load",
]
# Each of these takes the admin who asks. The models are those whose samples are counted.
DEMO_REMOVERS: list[str] = [
    "review.services.samples.remove",
    "review.findings.samples.remove",
    "retrieval.samples.remove",
]
DEMO_ROWS: list[str] = ["review.Document", "findings.Finding", "retrieval.Collection"]

# The tests change these, to do all work in the calling thread.
JOBS_RUN_AT_ONCE = False
LOOP_IN_CHILD = True

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "reservo_site.middleware.safe_headers",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "reservo_site.api_errors.JsonErrors",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reservo_site.accounts.roles.RoleMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "reservo_site.urls"

# The wheel carries the templates inside the package; a checkout keeps them beside it.
_templates = PACKAGE_DIR / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_templates if _templates.is_dir() else PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "reservo_site.templatetags.site"],
            "libraries": {"doctypes": "review.views.doctypes.tags"},
        },
    }
]

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": RESERVO.home / "reservo.sqlite3"}
if RESERVO.database_url:
    _database = dict(dj_database_url.parse(RESERVO.database_url))
if _database["ENGINE"].endswith("sqlite3"):
    # Without secure_delete, a deleted document's text would stay in the file's free pages.
    _pragmas = "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON"
    _database["OPTIONS"] = {"init_command": _pragmas, "transaction_mode": "IMMEDIATE", "timeout": 30}
DATABASES = {"default": _database | {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25
# Behind a proxy everyone shares one address, so the name counts too.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if RESERVO.url:
    _host = urlsplit(RESERVO.url).hostname or ""
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [RESERVO.url]
    if RESERVO.url.startswith("https:"):
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
        SECURE_HSTS_SECONDS = 365 * 24 * 3600
        # Subdomains and browsers' preload lists are for the domain's owner to decide.
        SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Without JavaScript, the review screen posts every cell of a table.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 60_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
FORMAT_MODULE_PATH = "reservo_site.formats"
TIME_ZONE = RESERVO.time_zone
USE_TZ = True

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "reservo_site.logs.Formatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
