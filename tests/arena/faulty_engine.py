"""A Hub engine that always plays MOVE, and fails once. Arguments: FAULT MARKER_FILE MOVE [VARIANTS]."""

import sys
import time
from pathlib import Path

RESPONSES = {
    "hub": "Welcome!\nid name=Faulty\nparam name=book value=true type=bool\nwait",
    "init": "ready",
    "ping": "pong",
}

fault, marker = sys.argv[1], Path(sys.argv[2])
if len(sys.argv) > 4:
    RESPONSES["hub"] = f'param name=variant value=x type=enum values="{sys.argv[4]}"\n{RESPONSES["hub"]}'
for line in sys.stdin:
    command = line.split()[0]
    if fault == "log":
        with marker.open("a") as log:
            log.write(line)
    if command in RESPONSES:
        print(RESPONSES[command], flush=True)
    elif command == "quit":
        break
    elif command == "go":
        move = sys.argv[3]
        if not marker.exists():
            marker.touch()
            if fault == "crash":
                sys.exit(1)
            while fault == "chatter":
                print("info depth=1", flush=True)
                time.sleep(0.01)
            time.sleep({"hang": 600, "slow": 0.3}.get(fault, 0))
            move = {"illegal": "1-32", "nonsense": "resign"}.get(fault, move)
        print(f"info depth=3 nodes=100\ndone move={move}", flush=True)
