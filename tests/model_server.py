"""A scripted OpenAI-compatible (and Anthropic) server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer:
    """Answers in order and repeats the last: text, an HTTP status, or a function of the request's body."""

    def __init__(self, *answers, usage=True):
        self.answers, self.usage, self.requests, self.headers = list(answers), usage, [], []
        script = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                script.requests.append(body)
                script.headers.append(self.headers)
                status, answer = script.respond(self.path, body)
                data = json.dumps(answer).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.name = f"tiny@{self.url}/v1"

    def respond(self, path, body):
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        answer = answer(body) if callable(answer) else answer
        if isinstance(answer, int):
            return answer, {"error": {"message": f"cannot serve {json.dumps(body)}"}}
        head = {"id": "1", "model": body["model"]}
        counts = {"input_tokens": 30, "output_tokens": 12}
        if "/messages" in path:
            content = [{"type": "text", "text": answer}]
            ending = {"stop_reason": "end_turn", "usage": counts}
            return 200, head | {"type": "message", "role": "assistant", "content": content} | ending
        if "/responses" in path:
            content = [{"type": "output_text", "text": answer, "annotations": []}]
            output = [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}]
            ending = {"status": "completed", "usage": counts | {"total_tokens": 42}}
            return 200, head | {"object": "response", "created_at": 1, "output": output} | ending
        choice = {"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
        usage = {"usage": {"prompt_tokens": 30, "completion_tokens": 12, "total_tokens": 42}} if self.usage else {}
        return 200, head | {"object": "chat.completion", "created": 1, "choices": [choice]} | usage

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
