import json
import zipfile


def contents(backup):
    with zipfile.ZipFile(backup) as archive:
        names = (name for name in archive.namelist() if name != "manifest.json")
        read = {name: archive.read(name) for name in names}
    return {
        name: list(map(json.loads, data.splitlines())) if name.endswith(".jsonl") else data
        for name, data in read.items()
    }
