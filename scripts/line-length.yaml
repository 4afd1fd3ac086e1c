# A rule for djLint, which has none for this.
- rule:
    name: L120
    message: The line is longer than 120 characters. Wrap it, or move its logic into Python.
    flags: re.MULTILINE
    patterns:
      - ^.{121,}$
