"""Work for Python: encodes a table as JSON, and decodes it again."""

import json

rows = [{"id": i, "tags": ["a", "b", str(i)], "text": "x" * (i % 900)} for i in range(20000)]
for _ in range(12):
    assert json.loads(json.dumps(rows)) == rows
