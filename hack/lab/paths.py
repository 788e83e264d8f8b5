"""Where things are in a checkout."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "charts" / "yarnkube"
EXAMPLES = ROOT / "examples"
TOOLS = ROOT / ".tools"
KUBERNETES_TOOLS = TOOLS / "kubernetes"
KUBERNETES_BIN = KUBERNETES_TOOLS / "bin"
PYTHON_BIN = Path(sys.executable).parent
