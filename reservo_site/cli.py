"""The `reservo` command, which `manage.py` also runs."""

import gc
import io
import os
import sys

# New objects between two garbage collections of the youngest generation. Python's default is too low here.
YOUNG_OBJECTS = 20_000


def main() -> None:
    # Loading makes many objects and no garbage, so the collector would only walk them again and again.
    gc.disable()
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from reservo_site.config import load_config

    os.environ["DJANGO_SETTINGS_MODULE"] = "reservo_site.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The terminal's encoding may lack a document's letters.
    try:
        load_config()
        django.setup()
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        gc.enable()
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"reservo: {error}")
    except BrokenPipeError:
        # A reader such as `head` has gone; Python would report it again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # Spares the collection at exit.
