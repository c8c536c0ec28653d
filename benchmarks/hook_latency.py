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

import psutil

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


def cpu_ms(folder):
    """So far: of the commands that have ended, and of the process that listens in this folder."""
    listener = next(one for one in psutil.net_connections("unix") if one.laddr.startswith(folder) and one.pid)
    return 1000 * (sum(os.times()[2:4]) + sum(psutil.Process(listener.pid).cpu_times()[:2]))


def main(notes=1000, prompts=100):
    with tempfile.TemporaryDirectory() as folder:
        db, file = Path(folder, "memory.db"), Path(folder, "notes.txt")
        file.write_text(
            "\n".join(f"Service {n} is deployed by team {n % 37} on port {8000 + n}." for n in range(notes))
        )
        env = os.environ | {"MEMTEND_DB": str(db), "MEMTEND_HOOKS": "recall", "MEMTEND_MEMORY_ID": "default"}
        env["XDG_RUNTIME_DIR"] = folder
        env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
        timed(f"memtend import {file}", env)
        try:
            start = time.perf_counter()
            while "still loading" in prompt(0, env)[1]:
                pass
            print(f"first recall after {time.perf_counter() - start:.1f} s")
            before = cpu_ms(folder)
            runs = [prompt(number, env) for number in range(1, prompts + 1)]
            print(f"CPU time for each prompt: {(cpu_ms(folder) - before) / prompts:.0f} ms")
        finally:
            timed("memtend-hook stop", env)
        times, answered = [ms for ms, _ in runs], sum("additionalContext" in output for _, output in runs)
        median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"warm hook, {notes:,} notes: median {median:.0f} ms, p95 {high:.0f} ms, most {max(times):.0f} ms")
        print(f"{answered} of {prompts} prompts got notes")
        before, plain = sum(os.times()[2:4]), timed("memtend recall deploy", env)[0]
        print(f"memtend recall: {plain:.0f} ms, CPU time {1000 * (sum(os.times()[2:4]) - before):.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
