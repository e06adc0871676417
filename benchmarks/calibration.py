"""Each workspace's expected calibration error on test: `python benchmarks/calibration.py [WORKSPACE...]`."""

import sys

import kgqa
from kgqa.workbench import analyse
from kgqa.workspace.locations import shipped_workspaces


def main() -> None:
    print("| | `full` | `--no-graph` |\n|---|--:|--:|")
    for name in sys.argv[1:] or shipped_workspaces():
        workspace = kgqa.load(name)
        errors = (analyse(workspace, graph=graph, reader=False).calibration_error for graph in (True, False))
        print(f"| `{name}` | {' | '.join(f'{error:.3f}' for error in errors)} |", flush=True)


if __name__ == "__main__":
    main()
