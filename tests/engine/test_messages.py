import ast
import string

from maptriage.engine.messages import MESSAGES

# The plugin reads these parameters, which the message does not show.
UNSHOWN = {"output_in_use": {"paths"}}
BUILT_CODES = {f"field_needs_{kind}" for kind in ("boolean", "integer", "real", "text")}


def source_nodes(root):
    for path in (path for folder in ("engine", "ui", "processing_provider") for path in (root / folder).rglob("*.py")):
        if path.parent.name != "messages":
            yield from ((path, node) for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def test_every_error_with_a_literal_code_has_its_parameters_and_every_message_is_used(root):
    texts = set()
    for path, node in source_nodes(root):
        is_error = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "MapTriageError"
        if is_error and isinstance(node.args[0], ast.Constant):
            code = node.args[0].value
            fields = {name for _, name, _, _ in string.Formatter().parse(MESSAGES[code]) if name}
            assert fields | UNSHOWN.get(code, set()) == {word.arg for word in node.keywords}, f"{path}:{node.lineno}"
        elif isinstance(node, ast.Constant):
            texts.add(node.value)
    assert set(MESSAGES) - texts == BUILT_CODES
