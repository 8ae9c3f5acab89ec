"""Holds every exchange that the tests make to docs/openapi.json."""

import json
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
DOCUMENT = json.loads((ROOT / "docs/openapi.json").read_text())


def resolve(node):
    if "$ref" not in node:
        return node
    found = DOCUMENT
    for step in node["$ref"].split("/")[1:]:
        found = found[step]
    return found


def validate(value, schema):
    resolver = jsonschema.RefResolver.from_schema(DOCUMENT)
    jsonschema.Draft202012Validator(schema, resolver=resolver).validate(value)


def operation_for(method, target):
    segments = target.partition("?")[0].split("/")
    for path, operations in DOCUMENT["paths"].items():
        pattern = path.split("/")
        if len(pattern) == len(segments) and all(
                want == got or want.startswith("{") for want, got in zip(pattern, segments)):
            return operations.get(method.lower())
    return None


def check_exchange(method, target, sent, reply):
    operation = operation_for(method, target)
    if operation is None:
        assert reply.status >= 400, f"{method} {target} is served, but not described"
        validate(reply.json, DOCUMENT["components"]["schemas"]["Error"])
        return
    described = operation["responses"].get(str(reply.status))
    assert described, f"{method} {target} is not described as giving {reply.status}: {reply.text}"
    media = reply.headers["Content-Type"].partition(";")[0]
    validate(reply.json if media == "application/json" else reply.text,
             resolve(described)["content"][media]["schema"])
    if reply.status < 300 and isinstance(sent, dict):
        validate(sent, operation["requestBody"]["content"]["application/json"]["schema"])
