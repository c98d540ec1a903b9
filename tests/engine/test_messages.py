import ast
import string

from maptriage.engine.messages import MESSAGES


def test_every_error_has_a_message_that_takes_its_parameters(root):
    # The first two are worded without an exception, and ``decode`` takes the other two as an argument.
    used = {"engine_too_old", "layer_crs", "not_utf8", "layer_not_utf8"}
    for path in (path for folder in ("engine", "ui", "processing_provider") for path in (root / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_error = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "MapTriageError"
            if is_error and isinstance(node.args[0], ast.Constant):
                code = node.args[0].value
                fields = {name for _, name, _, _ in string.Formatter().parse(MESSAGES[code]) if name}
                assert fields == {keyword.arg for keyword in node.keywords}, f"{path}:{node.lineno}"
                used.add(code)
    assert used == set(MESSAGES)
