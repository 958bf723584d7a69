"""Chord, after Figures 5 and 6 of Stoica et al. 2003, as a program that chordsim can test.

    chordsim run conformance -- python3 node.py

Each input is a line of JSON, and gets one in reply. An operation that calls other nodes is a
generator: `yield (node, method, argument)` gives the result, or None if that node is silent.
"""

import json
import sys
from collections.abc import Generator
from typing import Any

Json = dict[str, Any]
Operation = Generator[tuple[int, str, Any], Any, Any]


def between(x: int, a: int, b: int) -> bool:
    """Whether x is in the open arc (a, b). From a point to itself, that is all but the point."""
    return a < x < b if a < b else x > a or x < b


class Node:
    def __init__(self, me: int, ring: Json, random: int) -> None:
        self.me = me
        self.bits: int = ring["bits"]
        self.r: int = ring["successors"]
        self.timeout_ms: float = ring["timeout_ms"]
        self.successors: list[int] = []
        self.predecessor: int | None = None
        self.fingers: list[int | None] = [None] * self.bits
        self.next_finger = 0
        self.waiting: dict[int, Operation] = {}
        self.calls = random  # So that a reply to an earlier life of this id matches no call.
        self.reply: Json = {}

    # Figure 5. The origin asks each node in turn.

    def find_successor(self, key: int, start: int) -> Operation:
        path: list[int] = [start]
        silent: list[int] = []
        while path:
            ruling = yield path[-1], "route", [key, silent]
            if ruling is None:
                silent.append(path.pop())
            elif ruling["is_owner"]:
                return ruling["node"]
            else:
                path.append(ruling["node"])
        return None

    def route(self, key: int, silent: list[int]) -> Json | None:
        successor = next((n for n in self.successors if n not in silent), None)
        if successor is None:
            return None
        if key == successor or between(key, self.me, successor):
            return {"is_owner": True, "node": successor}
        return {"is_owner": False, "node": self.closest_preceding_node(key, silent)}

    def closest_preceding_node(self, key: int, silent: list[int]) -> int:
        known = [n for n in {*self.fingers, *self.successors} if n is not None and n not in silent]
        before = [n for n in known if between(n, self.me, key)]
        return max(before, key=lambda n: (n - self.me) % 2**self.bits)

    def look_up(self, key: int, ticket: int) -> Operation:
        owner = yield from self.find_successor(key, self.me)
        self.reply["answers"] = [{"ticket": ticket, "owner": name(owner)}]

    # Figure 6, with the successor list of Section IV-E.3.

    def join(self, via: int) -> Operation:
        successor = yield from self.find_successor(self.me, via)
        if successor is not None and successor != self.me:
            self.successors = [successor]

    def stabilize(self) -> Operation:
        successor = self.successors[0]
        neighbors = yield successor, "neighbors", None
        if neighbors is None:
            self.successors = [n for n in self.successors if n != successor] or [self.me]
            return
        closer, rest = neighbors
        candidates = [successor, *rest]
        if closer is not None and between(closer, self.me, successor):
            candidates.insert(0, closer)
        if self.me in candidates:
            candidates = candidates[: candidates.index(self.me)]
        self.successors = candidates[: self.r] or [self.me]
        yield self.successors[0], "notify", self.me

    def notify(self, other: int) -> None:
        if self.predecessor is None or between(other, self.predecessor, self.me):
            self.predecessor = other

    def fix_fingers(self) -> Operation:
        slot = self.next_finger
        self.next_finger = (slot + 1) % self.bits
        start = (self.me + 2**slot) % 2**self.bits
        self.fingers[slot] = yield from self.find_successor(start, self.me)

    def check_predecessor(self) -> Operation:
        asked = self.predecessor
        if asked is not None and (yield asked, "ping", None) is None and self.predecessor == asked:
            self.predecessor = None

    # Remote calls, and the exchange with the simulator.

    def serve(self, method: str, argument: Any) -> Any:
        if method == "route":
            return self.route(*argument)
        if method == "neighbors":
            return [self.predecessor, self.successors]
        if method == "notify":
            self.notify(argument)
        return True

    def resume(self, operation: Operation, result: Any = None) -> None:
        try:
            target, method, argument = operation.send(result)
        except StopIteration:
            return
        if target == self.me:
            self.resume(operation, self.serve(method, argument))
            return
        self.calls += 1
        self.waiting[self.calls] = operation
        self.send(target, {"call": self.calls, "method": method, "argument": argument})
        self.reply["timers"] = [{"after_ms": self.timeout_ms, "body": self.calls}]

    def send(self, to: int, body: Json) -> None:
        self.reply["send"] = [{"to": str(to), "body": body}]

    def on_message(self, sender: int, body: Json) -> None:
        if "method" not in body:
            self.on_result(body["call"], body["result"])
        elif self.successors:  # A joiner is no member yet, and keeps silent.
            result = self.serve(body["method"], body["argument"])
            self.send(sender, {"call": body["call"], "result": result})

    def on_result(self, call: int, result: Any) -> None:
        if call in self.waiting:
            self.resume(self.waiting.pop(call), result)

    def step(self, event: Json) -> Json:
        self.reply = {}
        before = (self.successors[:], self.predecessor, self.fingers[:])
        match event["type"]:
            case "start":
                self.successors = [int(n) for n in event["successors"]]
                self.predecessor = number(event["predecessor"])
                self.fingers = [number(n) for n in event["fingers"]]
            case "join":
                self.resume(self.join(int(event["via"])))
            case "tick":
                self.resume(getattr(self, event["task"])())
            case "lookup":
                self.resume(self.look_up(int(event["key"]), event["ticket"]))
            case "message":
                self.on_message(int(event["from"]), event["body"])
            case "timer":
                self.on_result(event["body"], None)
        if before != (self.successors, self.predecessor, self.fingers):
            self.reply["state"] = {
                "successors": [name(n) for n in self.successors],
                "predecessor": name(self.predecessor),
                "fingers": [name(n) for n in self.fingers],
            }
        return self.reply


def number(text: str | None) -> int | None:
    return None if text is None else int(text)


def name(node: int | None) -> str | None:
    return None if node is None else str(node)


def main(kind: type[Node] = Node) -> None:
    ring: Json = {}
    nodes: dict[str, Node] = {}
    for line in sys.stdin:
        event, reply = json.loads(line), {}
        if event["type"] == "begin":
            ring, nodes = event, {}
        else:
            if event["type"] in ("start", "join"):
                nodes[event["node"]] = kind(int(event["node"]), ring, event["random"])
            reply = nodes[event["node"]].step(event)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
