import io

from review.findings.core.reported import Origin
from review.findings.services.importing import import_file


def load(data, user=None, name="findings", **origin):
    return import_file(user, io.BytesIO(data), name, Origin(**origin))
