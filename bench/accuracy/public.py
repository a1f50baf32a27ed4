"""Where the public data is."""

import os
import sys
from pathlib import Path


def public_data(name: str) -> Path:
    """A folder inside the one that CONCORD_DATA names."""
    root = os.environ.get("CONCORD_DATA")
    if not root or not Path(root, name).is_dir():
        sys.exit(f"needs the public data {name}/ (set CONCORD_DATA: see docs/public-data.md)")
    return Path(root, name)
