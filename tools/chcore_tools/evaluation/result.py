from typing import Any

Row = dict[str, Any]
