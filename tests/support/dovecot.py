"""A throwaway Dovecot on loopback, with a certificate of its own. Any user name has a mailbox, and one password."""

import getpass
import grp
import imaplib
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.servers import _listens, program
from tests.support.site import free_port, wait_until

PASSWORD = "buzón-de-prueba"
CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/certificate.pem
ssl_key = <{folder}/key.pem
auth_failure_delay = 0
mail_location = maildir:{folder}/mail/%u
first_valid_uid = 1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


@dataclass
class Dovecot:
    port: int
    tls_port: int
    certificate: Path

    @contextmanager
    def client(self, user):
        with imaplib.IMAP4("127.0.0.1", self.port) as client:
            client.authenticate("PLAIN", lambda _: f"\0{user}\0{PASSWORD}".encode())
            yield client

    def deliver(self, user, *mails, folder="INBOX", when=None):
        with self.client(user) as client:
            client.create(folder)
            for mail in mails:
                assert client.append(folder, None, when, mail)[0] == "OK"


@contextmanager
def dovecot():
    server = shutil.which("dovecot", path="/usr/sbin") or program("dovecot")
    user = "dovecot" if os.geteuid() == 0 else getpass.getuser()  # It keeps no mail as root.
    group = grp.getgrgid(pwd.getpwnam(user).pw_gid).gr_name
    ports = {"port": free_port(), "tls_port": free_port()}
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        shutil.chown(folder, user)
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
        output = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
        subprocess.run(
            [program("openssl"), *f"{request} {output}".split()], cwd=folder, check=True, capture_output=True
        )
        config = CONFIG.format(folder=folder, user=user, group=group, password=PASSWORD, **ports)
        (folder / "dovecot.conf").write_text(config, "utf-8")
        with subprocess.Popen([server, "-F", "-c", folder / "dovecot.conf"]) as process:
            try:
                wait_until(lambda: process.poll() is not None or _listens(ports["tls_port"]))
                assert process.poll() is None, "Dovecot exited"
                yield Dovecot(**ports, certificate=folder / "certificate.pem")
            finally:
                process.terminate()
