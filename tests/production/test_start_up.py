SLOW_LIBRARIES = {"anthropic", "httpx2", "huey", "markdown_it", "numpy", "onnxruntime", "openpyxl", "PIL", "pypdfium2"}


def test_a_plain_command_loads_none_of_the_slow_libraries(site):
    site.env["PYTHONPROFILEIMPORTTIME"] = "1"
    loaded = {line.split("|")[-1].strip() for line in site.run("documents").stderr.splitlines()}
    assert "django" in loaded
    assert loaded & SLOW_LIBRARIES == set()
