# Invented findings. Each group is spread evenly over its range of days ago, taking its cases and reasons in turn.
criterion:
  pattern: broad-except
  context: production
  days_ago: 42
  text: >-
    Report a broad `except` only when it hides the error: when the handler neither logs it nor raises again.
    A handler at the top of a job or request that logs the exception and carries on is intended.
groups:
  - pattern: hardcoded-credential
    category: security
    days: [84, 1]
    dismissed: 118
    accepted: 3
    open: 9
    path: tests/{area}/test_{thing}.py
    reasons: [Dummy value in a test fixture, Dummy value in a test fixture, Only the local mock server accepts it]
    cases:
      - [A password is written in the source., 'guest = make_guest("{thing}", password="not-a-secret")']
      - [An API key is written in the source., 'client = {Area}Client(api_key="dummy-{thing}-key")']
      - [A bearer token is written in the source., 'headers = {{"Authorization": "Bearer fake-{thing}"}}']
    accepted_cases:
      - [A key for the live service is written in a test., 'client = {Area}Client(api_key="live_<redacted>")']
  - pattern: hardcoded-credential
    category: security
    days: [84, 1]
    dismissed: 4
    accepted: 31
    open: 4
    path: src/{area}/{thing}.py
    reasons: [It names an environment variable and is no secret]
    cases:
      - [A signing secret is written in the source., '{THING}_SIGNING_SECRET = "<redacted>"']
      - [A database password is written in the source., 'connection = connect("{area}", password="<redacted>")']
    dismissed_cases:
      - [A token is written in the source., 'TOKEN_VARIABLE = "{THING}_TOKEN"']
  - pattern: broad-except
    category: correctness
    days: [84, 43]
    dismissed: 34
    accepted: 10
    path: src/{area}/{thing}_jobs.py
    reasons: [It is logged and the job must go on, Top-level handler]
    cases: &swallowed
      - [This handler hides every error., "try:\n    sync_{thing}()\nexcept Exception:\n    pass"]
    dismissed_cases: &logged
      - [This handler catches every error., "try:\n    sync_{thing}()\nexcept Exception:\n    log.exception(\"{thing} failed\")"]
  - pattern: broad-except
    category: correctness
    days: [41, 1]
    dismissed: 3
    accepted: 14
    open: 2
    path: src/{area}/{thing}_tasks.py
    reasons: [Top-level handler]
    cases: *swallowed
    dismissed_cases: *logged
  - pattern: magic-number
    category: style
    days: [84, 1]
    dismissed: 19
    accepted: 17
    open: 5
    path: src/{area}/{thing}_rules.py
    reasons: [Clear from the name beside it, Not worth a constant]
    cases:
      - [Give this number a name., "if {thing}.nights > 28:"]
      - [Give this number a name., "fee = {thing}.total * 0.035"]
  - pattern: sleep-in-test
    category: reliability
    days: [84, 1]
    dismissed: 9
    accepted: 2
    open: 2
    path: tests/{area}/test_{thing}_flow.py
    reasons: [The test is about the timeout itself]
    cases:
      - [A fixed wait makes this test slow and flaky., "time.sleep(2)\nassert {thing}.expired"]
  - pattern: query-in-loop
    category: performance
    days: [84, 1]
    dismissed: 4
    accepted: 22
    open: 3
    path: src/{area}/{thing}_views.py
    reasons: [The list never has more than three items]
    cases:
      - [This runs one query for each item., "for item in {thing}.items.all():\n    names.append(item.room.name)"]
  - pattern: naive-datetime
    category: correctness
    days: [30, 1]
    dismissed: 2
    accepted: 1
    open: 3
    path: src/{area}/{thing}_dates.py
    reasons: [Only used in a log line]
    cases:
      - [This time has no time zone., "{thing}.closed_at = datetime.now()"]
  - pattern: ""
    category: style
    days: [84, 1]
    dismissed: 7
    accepted: 2
    open: 2
    path: src/{area}/{thing}_forms.py
    reasons: [Too vague to act on]
    cases:
      - [This function could be simpler., "def clean_{thing}(self):"]
areas: [bookings, billing, guests, rooms, payments, channels, reports]
things: [invoice, refund, deposit, voucher, calendar, webhook, profile, rate, export, reminder, checkout]
