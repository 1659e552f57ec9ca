"""A model on the loopback interface that follows a script, in each of the four APIs that the agents speak."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

TOKENS = 5000


class Call(NamedTuple):
    tool: str
    arguments: dict
    namespace: str = ""


class MockModel(ThreadingHTTPServer):
    """Each request that offers tools gets the script's next call, or list of calls in one turn, and then "Done."."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.tokens = [], [], TOKENS
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def next_calls(self, body):
        if not body.get("tools"):  # a title, a summary or a choice of model
            return []
        self.requests.append(body)
        turn = self.script.pop(0) if self.script else []
        return [turn] if isinstance(turn, Call) else turn

    def handle_error(self, request, client_address):
        """An agent that exits drops its connections."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer("application/json", '{"data": [], "models": []}')

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        method = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        if method not in APIS:
            return self.answer("application/json", '{"input_tokens": 100, "totalTokens": 100}')
        events = APIS[method](self.server.next_calls(body), self.server.tokens)
        if not (body.get("stream") or method.startswith("stream")):
            return self.answer("application/json", json.dumps(events[0].get("message", events[0])))
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        stream = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
        return self.answer("text/event-stream", stream + "data: [DONE]\n\n" * (method == "completions"))

    def answer(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def anthropic_messages(calls, tokens):
    blocks = [
        (
            {"type": "tool_use", "id": new_id("toolu"), "name": call.tool, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)},
        )
        for call in calls
    ]
    blocks = blocks or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."})]
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "mock", "content": []}
    events = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_responses(calls, tokens):
    items = [
        {"type": "function_call", "call_id": new_id("call"), "name": call.tool, "arguments": json.dumps(call.arguments)}
        | ({"namespace": call.namespace} if call.namespace else {})
        for call in calls
    ]
    items = items or [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": new_id("resp"), "usage": usage}},
    ]


def openai_chat(calls, tokens):
    said = {"role": "assistant", "content": None if calls else "Done."}
    for index, call in enumerate(calls):
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        tool_call = {"index": index, "id": new_id("call"), "type": "function", "function": function}
        said.setdefault("tool_calls", []).append(tool_call)
    choice = {"index": 0, "delta": said, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    about = {"id": new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    return [about | {"choices": [choice], "usage": usage}]


def gemini_content(calls, tokens):
    parts = [{"functionCall": {"name": call.tool, "args": call.arguments}} for call in calls] or [{"text": "Done."}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens + 1}}]


APIS = {
    "messages": anthropic_messages,
    "responses": openai_responses,
    "completions": openai_chat,
    "generateContent": gemini_content,
    "streamGenerateContent": gemini_content,
}
