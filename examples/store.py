"""A Chord that stores values, built on node.py, which must lie beside it.

    chordsim run storage -- python3 store.py

A value lives on its key's owner and the nodes that follow. Its version is the writer's clock and
then its id, and the newest wins everywhere.
"""

from typing import Any

from node import Json, Node, Operation, between, main

# By the key in decimal: the writer's clock, the writer's id and the value.
Values = dict[str, list[Any]]


class StoringNode(Node):
    def __init__(self, me: int, ring: Json, random: int) -> None:
        super().__init__(me, ring, random)
        self.replicas: int = ring.get("replicas", 1)
        self.values: Values = {}

    def find_holders(self, key: int) -> Operation:
        """The owner's predecessor and the holders, or no holders if the owner cannot be reached."""
        owner = yield from self.find_successor(key, self.me)
        neighbors = None if owner is None else (yield owner, "neighbors", None)
        if neighbors is None:
            return None, []
        predecessor, successors = neighbors
        return predecessor, [owner, *(n for n in successors if n != owner)][: self.replicas]

    def copy(self, values: Values, holders: list[int]) -> Operation:
        """Whether every holder has acknowledged them."""
        acknowledged = 0
        for holder in holders:
            acknowledged += (yield holder, "keep", values) is not None
        return 0 < acknowledged == len(holders)

    def put(self, key: str, entry: list[Any], ticket: int) -> Operation:
        _, holders = yield from self.find_holders(int(key))
        is_stored = yield from self.copy({key: entry}, holders)
        self.reply["answers"] = [{"ticket": ticket, "stored": is_stored}]

    def get(self, key: str, ticket: int) -> Operation:
        _, holders = yield from self.find_holders(int(key))
        for holder in holders:
            entry = yield holder, "fetch", key
            if entry:
                self.reply["answers"] = [{"ticket": ticket, "value": entry[-1]}]
                return
        if holders:
            self.reply["answers"] = [{"ticket": ticket, "value": None}]

    def repair(self) -> Operation:
        """Copies each arc's values to its holders, and gives up those that are not this node's."""
        left = dict(self.values)
        while left:
            first = next(iter(left))
            before, holders = yield from self.find_holders(int(first))
            if before is None:
                return
            keys = [k for k in left if k == first or between(int(k), before, holders[0])]
            arc = {key: left.pop(key) for key in keys}
            if (yield from self.copy(arc, holders)) and self.me not in holders:
                self.values = {k: entry for k, entry in self.values.items() if arc.get(k) != entry}

    def serve(self, method: str, argument: Any) -> Any:
        if method == "fetch":
            return self.values.get(argument, [])
        if method == "keep":
            for key, entry in argument.items():
                self.values[key] = max(entry, self.values.get(key, entry))
        return super().serve(method, argument)

    def step(self, event: Json) -> Json:
        super().step(event)
        match event["type"]:
            case "start":
                self.values = {it["key"]: [-1, 0, it["value"]] for it in event.get("values", [])}
            case "put":
                entry = [event["now_ms"], self.me, event["value"]]
                self.resume(self.put(event["key"], entry, event["ticket"]))
            case "get":
                self.resume(self.get(event["key"], event["ticket"]))
            case "leave":
                self.resume(self.copy(self.values, self.successors[:1]))
        return self.reply


if __name__ == "__main__":
    main(StoringNode)
