"""Hatchling's build hook: adds the engines, the widget, the notebook, the manual and `public/`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

NATIVE_KERNEL = "flatout/engines/built/flatout_kernel.native"
BUNDLES = ("notebooks/flatout_view/static", "model/flatout/engines/built/flatout_engines.mjs")
OLDEST_NODE = 20


class BuiltFilesHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Copies in an editable install would shadow the checkout; `./dev` bundles the widget there.
        if version == "editable":
            self._build_kernel(Path(self.root, "model", NATIVE_KERNEL))
            return
        if self._is_bundled_sdist() or self._bundle_scripts():
            build_data["artifacts"] += BUNDLES
        # Built aside, so that the wheel never takes a library left in the checkout.
        self._scratch = tempfile.TemporaryDirectory()
        if self.target_name == "wheel":
            self._add_wheel_files(build_data)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self._scratch.cleanup()

    def _add_wheel_files(self, build_data: dict[str, Any]) -> None:
        if self._build_kernel(library := Path(self._scratch.name, "kernel")):
            build_data["force_include"][str(library)] = NATIVE_KERNEL
            build_data |= {"pure_python": False, "tag": f"py3-none-{_this_platform()}"}
        build_data["force_include"] |= {
            "public": "flatout/public",
            "notebooks/factory.py": "flatout_site/notebooks/factory.py",
            "notebooks/own_model.py": "flatout_site/notebooks/own_model.py",
        }
        for name in ("README.md", "CHANGELOG.md", "LICENSE", "docs"):
            build_data["force_include"][name] = f"flatout_site/manual_text/{name}"
        # marimo reads a notebook's style sheet and page head from beside the notebook.
        for pattern in ("*.css", "*.html"):
            for path in Path(self.root, "notebooks").glob(pattern):
                build_data["force_include"][str(path)] = f"flatout_site/notebooks/{path.name}"

    def _build_kernel(self, library: Path) -> bool:
        script = Path(self.root, "model/kernels/build.py")
        subprocess.run([sys.executable, script, "native", "--optional", "-o", library], check=True)
        return library.exists()

    def _is_bundled_sdist(self) -> bool:
        # Only an sdist has PKG-INFO. A checkout's bundles may be older than their sources.
        return all(Path(self.root, name).exists() for name in ("PKG-INFO", *BUNDLES))

    def _bundle_scripts(self) -> bool:
        npm = shutil.which("npm")
        if npm is None or not _has_recent_node():
            self.app.display_warning(
                f"Node {OLDEST_NODE} or newer, with npm, was not found, so the replay widget and "
                "the ts and simscript engines are left out. Only `flatout build` and "
                "`flatout serve` need the widget."
            )
            return False
        if not Path(self.root, "node_modules/esbuild").is_dir():
            self._run(
                [npm, "ci", "--omit=dev", "--prefer-offline", "--no-audit", "--no-fund"],
                "npm could not get the widget's packages; check the network and npm's registry",
            )
        self._run([npm, "run", "bundle"], "bundling the widget failed; see the messages above")
        return True

    def _run(self, command: list[str], failure: str) -> None:
        if subprocess.call(command, cwd=self.root) != 0:
            sys.exit(failure)


def _has_recent_node() -> bool:
    node = shutil.which("node")
    if node is None:
        return False
    done = subprocess.run([node, "--version"], capture_output=True, text=True, check=False)
    major = done.stdout.lstrip("v").partition(".")[0]
    return major.isdigit() and int(major) >= OLDEST_NODE


def _this_platform() -> str:
    # A manylinux or musllinux tag would promise an audit of the library that nobody has made.
    return next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
