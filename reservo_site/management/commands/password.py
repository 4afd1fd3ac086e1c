import sys
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from reservo_site.accounts import people
from reservo_site.accounts.models import Role, User
from reservo_site.management.base import ReservoCommand


class Command(ReservoCommand):
    help = "Give a user a new password and lift their lockout. Prints the password, unless it was given."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("--stdin", action="store_true", help="read the password from standard input")
        parser.add_argument("--admin", action="store_true", help="also make the user an active admin")

    def handle(self, *args: Any, **options: Any) -> None:
        user = _named(options["user"])
        password = _given(user) if options["stdin"] else people.generated_password()
        people.set_password(None, user, password)
        if options["admin"]:
            user = people.change(None, user.pk, role=Role.ADMIN, active=True)
        self.err.print(f"{user.username} has a new password, and is logged out everywhere.")
        if not user.is_active:
            self.err.print("This user is deactivated, and cannot log in until an admin activates them.")
        if not options["stdin"]:
            self.stdout.write(password)


def _named(name: str) -> User:
    if name.isprintable() and (user := User.objects.filter(username=name).first()):
        return user
    admins = ", ".join(User.objects.filter(role=Role.ADMIN).order_by("username").values_list("username", flat=True))
    hint = f"The admins are: {admins}." if admins else "`reservo start` creates the first admin."
    raise CommandError(f"There is no user {name!r}. {hint}")


def _given(user: User) -> str:
    password = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
    if not password.isprintable():
        raise CommandError("The password must be printable text.")
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise CommandError(" ".join(error.messages)) from None
    return password
