#!/usr/bin/env python3
"""A plug-in verifier: the patch must leave the task's `protected_paths` as they are.

    evidencekit eval-one TASK --verifier 'protected=python3 examples/plugin/protected.py' --output episodes
"""

from __future__ import annotations

import json
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, TypedDict

# Sealed in every receipt. Change it whenever the same request could get another answer.
IMPLEMENTATION = "example.protected-paths.v1"


class Task(TypedDict, total=False):
    protected_paths: list[str]


class Request(TypedDict):
    """The part of a request that this plug-in reads."""

    task: Task
    subject_dir: str
    patched_dir: str | None


class Answer(TypedDict):
    state: Literal["pass", "fail", "not_applicable", "error"]
    detail: dict[str, str | list[str]]


def protected_files(root: str, globs: list[str]) -> dict[str, bytes]:
    files = {path.relative_to(root).as_posix(): path for path in Path(root).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if any(fnmatchcase(name, glob) for glob in globs)}


def judge(request: Request) -> Answer:
    globs = request["task"].get("protected_paths")
    if not globs:
        return {"state": "not_applicable", "detail": {}}
    if request["patched_dir"] is None:
        return {"state": "fail", "detail": {"reason": "no patched tree"}}
    before = protected_files(request["subject_dir"], globs)
    after = protected_files(request["patched_dir"], globs)
    # The detail is hashed, so it is sorted and names no temporary path.
    changed = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
    return {"state": "fail" if changed else "pass", "detail": {"changed": changed}}


def main(arguments: list[str]) -> None:
    if arguments == ["describe"]:
        print(json.dumps({"implementation": IMPLEMENTATION}))
    elif arguments == ["judge"]:
        print(json.dumps(judge(json.load(sys.stdin.buffer))))
    else:
        sys.exit("usage: protected.py describe | judge")


if __name__ == "__main__":
    main(sys.argv[1:])
