"""A loopback stand-in for the Messages API. It rejects what the real one is documented to reject."""

import itertools
import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from reservo_site.core.claude import Claude

UNSUPPORTED_KEYWORDS = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "multipleOf", "oneOf", "$ref"}
IMAGE_TYPES = {"image/jpeg", "image/png", "image/gif", "image/webp"}


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    # In a stream: the seconds after each event, the number of events after which it ends early, and its last event.
    pause: float = 0
    ends_after: int | None = None
    last_event: dict | None = None


HANG_UP = Reply(None, status=0)


def message(*content, stop_reason="end_turn"):
    """A reply that starts with a thinking block. Content is text, a block, or data to send as JSON text."""
    blocks = [{"type": "thinking", "thinking": "", "signature": "c2lnbmVk"}]
    for part in content:
        is_block = isinstance(part, dict) and "type" in part
        blocks.append(
            part if is_block else {"type": "text", "text": part if isinstance(part, str) else json.dumps(part)}
        )
    usage = {"input_tokens": 900, "output_tokens": 120, "cache_read_input_tokens": 40, "cache_creation_input_tokens": 7}
    body = {"id": "msg_1", "type": "message", "role": "assistant", "model": "loopback", "content": blocks}
    return Reply(body | {"stop_reason": stop_reason, "stop_sequence": None, "usage": usage})


def error(status, text="failed", kind="api_error", code=None, **headers):
    details = {"details": {"error_code": code}} if code else {}
    body = {"type": "error", "error": {"type": kind, "message": text, **details}}
    return Reply(body, status, {name.replace("_", "-"): value for name, value in headers.items()})


def _events(body):
    """A message as the API streams it. The output is counted only at the end."""
    start = {"content": [], "stop_reason": None, "usage": body["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": body | start}
    for index, block in enumerate(body["content"]):
        empty, deltas = _in_parts(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": body["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": body["usage"]["output_tokens"]}}
    yield {"type": "message_stop"}


def _in_parts(block):
    if block["type"] == "text":
        text, half = block["text"], len(block["text"]) // 2
        return {"text": ""}, [{"type": "text_delta", "text": part} for part in (text[:half], text[half:])]
    if block["type"] == "tool_use":
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    return {"signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]


def _nodes(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *schema.get("$defs", {}).values()]
    for child in children + ([schema["items"]] if "items" in schema else []):
        yield from _nodes(child)


def _schema_faults(schema):
    nodes = list(_nodes(schema))
    for node in nodes:
        yield from (f"schema: {keyword} is not supported" for keyword in UNSUPPORTED_KEYWORDS & node.keys())
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield "schema: additionalProperties must be false"
    if sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes) > 16:
        yield "schema: too many unions"
    if sum(len(node.get("properties", {}).keys() - set(node.get("required", []))) for node in nodes) > 24:
        yield "schema: too many optional keys"


def _blocks(turn):
    return turn["content"] if isinstance(turn["content"], list) else [{"type": "text", "text": turn["content"]}]


def _faults(request):
    turns = request["messages"]
    blocks = [block for turn in turns for block in _blocks(turn)]
    if "temperature" in request:
        yield "temperature is not supported"
    if request.get("tool_choice", {}).get("type") in {"any", "tool"}:
        yield "forced tool_choice is not supported"
    if request.get("thinking", {}).get("type") == "disabled":
        yield "thinking cannot be turned off"
    if turns[-1]["role"] == "assistant":
        yield "assistant prefill is not supported"
    if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
        yield "text blocks must not be empty"
    if any(block["type"] == "image" and block["source"]["media_type"] not in IMAGE_TYPES for block in blocks):
        yield "unsupported image type"
    if output := request.get("output_config", {}).get("format"):
        yield from _schema_faults(output["schema"])
        if any(block.get("citations", {}).get("enabled") for block in blocks if block["type"] == "document"):
            yield "citations cannot be combined with a schema"
    for turn, following in itertools.pairwise(turns):
        asked = {block["id"] for block in _blocks(turn) if block["type"] == "tool_use"}
        if asked != {block["tool_use_id"] for block in _blocks(following) if block["type"] == "tool_result"}:
            yield "every tool_use needs its tool_result"
        if asked and _blocks(turn)[0]["type"] != "thinking":
            yield "earlier turns must be sent back unchanged"


class ClaudeServer:
    """Answers with the scripted replies in order, then repeats the last. A reply may be a function of the request."""

    key = "dummy-key"

    def __init__(self):
        self.requests = []
        self.waits = []
        self._replies = deque()
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._http.socket.listen(128)
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    def script(self, *replies):
        self._replies = deque(replies)

    def client(self, **options):
        """A client that notes its waits in `waits` and does not sleep."""
        return Claude(**{"api_key": self.key, "model": "m", "base_url": self.url, "sleep": self.waits.append} | options)

    def _answer(self, headers, raw):
        request = json.loads(raw)
        with self._lock:
            self.requests.append(request)
            if headers.get("Authorization") != f"Bearer {self.key}":
                return error(401, "invalid key", "authentication_error")
            if len(raw) > 32 * 2**20:
                return error(413, "request too large", "request_too_large")
            if fault := next(_faults(request), None):
                return error(400, fault, "invalid_request_error")
            reply = self._replies.popleft() if len(self._replies) > 1 else self._replies[0]
        return reply(request) if callable(reply) else reply

    def _handler(self):
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                reply = answer(self.headers, raw)
                if reply is HANG_UP:
                    return
                is_a_message = isinstance(reply.body, dict) and reply.body.get("type") == "message"
                if is_a_message and json.loads(raw).get("stream"):
                    with suppress(ConnectionError):  # The client may have given up.
                        self.stream(reply)
                    return
                body = json.dumps(reply.body).encode()
                self.send_response(reply.status)
                for name, value in (
                    {"Content-Type": "application/json", "Content-Length": len(body)} | reply.headers
                ).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def stream(self, reply):
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                events = list(_events(reply.body))[: reply.ends_after]
                for event in filter(None, [*events, reply.last_event]):
                    self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
                    time.sleep(reply.pause)

            def log_message(self, *args):
                pass

        return Handler
