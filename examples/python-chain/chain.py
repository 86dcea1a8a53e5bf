"""A short evidence chain with a hashing of its own: BLAKE2b over a sorted dump.

It takes the arguments of `evidencekit chain` and `evidencekit replay`, and
answers by exit code alone. It needs Python 3.9 or later on a POSIX host.

    evidencekit certify --suite chain -- python3 chain.py
"""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import json
import os
import sys
from typing import Any, BinaryIO

Record = dict[str, Any]
VALID, INVALID, UNAVAILABLE = 0, 1, 2
VERSION = "0.1.0"


def digest(record: Record) -> str:
    # parent_hash stays in: without it, anybody could mend the links after an edit.
    payload = {name: value for name, value in record.items() if name != "content_hash"}
    text = json.dumps(payload, sort_keys=True, allow_nan=False)
    return "blake2b:" + hashlib.blake2b(text.encode(), digest_size=32).hexdigest()


def unique(pairs: list[tuple[str, Any]]) -> Record:
    if len(dict(pairs)) != len(pairs):
        raise ValueError("a key appears twice")
    return dict(pairs)


def parse(lines: BinaryIO) -> list[Record]:
    records = [json.loads(line.decode("utf-8-sig"), object_pairs_hook=unique) for line in lines if line.strip()]
    if not all(isinstance(record, dict) for record in records):
        raise ValueError("a record must be a JSON object")
    return records


def append(path: str) -> int:
    new = parse(sys.stdin.buffer)
    with open(path, "a+b") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        log.seek(0)
        old = parse(log)
        head = old[-1].get("content_hash") if old else None
        # The line feed goes first if the last line has lost its own.
        log.seek(max(0, log.tell() - 1))
        text = "" if log.read() in (b"", b"\n") else "\n"
        for record in new:
            record["parent_hash"] = head
            record["content_hash"] = head = digest(record)
            text += json.dumps(record) + "\n"
        log.write(text.encode())
        log.flush()
        os.fsync(log.fileno())
    return VALID


def verified(path: str) -> list[Record]:
    with open(path, "rb") as log:
        records = parse(log)
    if not records:
        raise ValueError("the chain is empty")
    head = None
    for record in records:
        if record.get("parent_hash") != head or record.get("content_hash") != digest(record):
            raise ValueError(f"record {record.get('id')!r} is broken")
        head = record["content_hash"]
    return records


def judge(record: Record) -> tuple[str, float] | None:
    """Gives None for a verifier that this program does not have."""
    truth, state = record["input"]["ground_truth"], record["evidence"]["result"]
    seen = state or {}
    order = [seen.get("status") == truth.get("expected_status", "cancelled")]
    if "expected_reason" in truth:
        order.append(seen.get("reason") == truth["expected_reason"])
    checks = {
        "vr/tau2.retail.order_cancelled": order,
        "vr/database.row.exists": [seen.get("exists") is True],
        "vr/api.http.status_ok": [seen.get("status_code") == truth.get("expected_status", 200)],
    }.get(record["verifier_id"])
    if checks is None:
        return None
    if state is None:
        return "ERROR", 0.0
    return "PASS" if all(checks) else "FAIL", sum(checks) / len(checks)


def replay(records: list[Record], verifier: str | None) -> int:
    codes = set()
    for record in records:
        if verifier not in (None, record["verifier_id"]):
            continue
        now = judge(record) if verifier or record["verifier_version"] == VERSION else None
        before = record["verdict"], record["score"]
        if now != before:
            print(f"{record['id']}: was {before}, now {now or 'unavailable'}")
        codes.add(UNAVAILABLE if now is None else VALID if now == before else INVALID)
    return INVALID if INVALID in codes else max(codes, default=UNAVAILABLE)


def curate(records: list[Record], only: str | None) -> int:
    episodes: dict[str, list[Record]] = {}
    for record in records:
        episodes.setdefault(record.get("episode_id") or record["content_hash"], []).append(record)
    for name, steps in episodes.items():
        if only in (None, name) and all(step["verdict"] == "PASS" for step in steps):
            first = steps[0]["input"]
            row = {"prompt": first["prompt"]} if "prompt" in first else {}
            row.update(
                episode_id=name,
                completion="\n".join(dict.fromkeys(text for step in steps for text in step["input"]["completions"])),
                score=sum(step["score"] for step in steps) / len(steps),
                passed=True,
                evidence_hashes=[step["content_hash"] for step in steps],
            )
            print(json.dumps(row))
    return VALID


def main() -> int:
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(required=True, dest="command")
    chain, again = commands.add_parser("chain"), commands.add_parser("replay")
    chain.add_argument("job", choices=["append", "verify", "curate"])
    chain.add_argument("log")
    chain.add_argument("--episode")
    again.add_argument("--evidence-dir", dest="log", required=True)
    again.add_argument("--verifier")
    for command in chain, again:
        command.add_argument("--json", action="store_true", help="ignored: the exit code is the answer")
    args = parser.parse_args()
    try:
        if args.command == "replay":
            return replay(verified(args.log), args.verifier)
        if args.job == "append":
            return append(args.log)
        records = verified(args.log)
        return curate(records, args.episode) if args.job == "curate" else VALID
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        return UNAVAILABLE if isinstance(error, OSError) else INVALID


if __name__ == "__main__":
    sys.exit(main())
