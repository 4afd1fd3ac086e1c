"""The product's settings, with a data folder of their own and nothing taken from the developer's environment."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "RESERVO_")) or name in {"DATABASE_URL", "REDIS_URL"}:
        del os.environ[name]
_home = tempfile.mkdtemp(prefix="reservo-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(RESERVO_HOME=_home, RESERVO_TIME_ZONE="UTC", RESERVO_SPOT_CHECK_SHARE="0")
if _url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = _url

from reservo_site.settings import *  # noqa: E402, F403
from reservo_site.settings import DATABASES  # noqa: E402

os.environ.pop("DATABASE_URL", None)
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that threads lock it as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
JOBS_RUN_AT_ONCE = True
LOOP_IN_CHILD = False
