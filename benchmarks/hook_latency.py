"""The time that Claude Code's prompt hook adds once its resident process is warm, beside a `memtend recall`.

    python benchmarks/hook_latency.py [NOTES [PROMPTS]]

It runs the plug-in's own command in a shell, as Claude Code does.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
HOOKS = json.loads((ROOT / "plugins/claude-code/hooks/hooks.json").read_text())["hooks"]
COMMAND = HOOKS["UserPromptSubmit"][0]["hooks"][0]["command"]


def timed(command, env, given=""):
    start = time.perf_counter()
    done = subprocess.run(command, shell=True, env=env, input=given, capture_output=True, text=True, check=True)
    return 1000 * (time.perf_counter() - start), done.stdout


def prompt(number, env):
    text = f"Why does the deploy of service {number} fail after the last migration, and who should I ask about it?"
    event = {"hook_event_name": "UserPromptSubmit", "session_id": f"s{number}", "cwd": ".", "prompt": text}
    return timed(COMMAND, env, json.dumps(event))


def main(notes=1000, prompts=100):
    with tempfile.TemporaryDirectory() as folder:
        db, file = Path(folder, "memory.db"), Path(folder, "notes.txt")
        file.write_text(
            "\n".join(f"Service {n} is deployed by team {n % 37} on port {8000 + n}." for n in range(notes))
        )
        env = os.environ | {"MEMTEND_DB": str(db), "MEMTEND_HOOKS": "recall", "MEMTEND_MEMORY_ID": "default"}
        env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
        timed(f"memtend import {file}", env)
        try:
            start = time.perf_counter()
            while "still loading" in prompt(0, env)[1]:
                pass
            print(f"first recall after {time.perf_counter() - start:.1f} s")
            runs = [prompt(number, env) for number in range(1, prompts + 1)]
        finally:
            timed("memtend-hook stop", env)
        times, answered = [ms for ms, _ in runs], sum("additionalContext" in output for _, output in runs)
        median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"warm hook, {notes:,} notes: median {median:.0f} ms, p95 {high:.0f} ms, most {max(times):.0f} ms")
        print(f"{answered} of {prompts} prompts got notes")
        plain = statistics.median(timed("memtend recall deploy", env)[0] for _ in range(3))
        print(f"memtend recall: median {plain:.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
