"""The script behind both of the bundle's programs, which differ in name."""

import sys
from pathlib import Path

if Path(sys.executable).stem.lower() == "knn":
    from knn_desktop.cli import main
else:
    from knn_desktop.ui.shell.launch import main

main()
