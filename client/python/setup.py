"""Puts the `concord` program into the wheel.

CONCORD_PROGRAM names one that is built already, or is empty for a wheel without it. Otherwise it is built from the
checkout round this folder, if there is one and Go is on PATH. GOOS and GOARCH give the platform, as they do to Go.
"""

import os
import platform
import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

CHECKOUT = Path(__file__).resolve().parent.parent.parent
MACHINE = platform.machine().lower()
GOOS = os.environ.get("GOOS") or platform.system().lower()
GOARCH = os.environ.get("GOARCH") or {"x86_64": "amd64", "aarch64": "arm64"}.get(MACHINE, MACHINE)
# The program is static, so it suits any C library. Go 1.26 needs macOS 12.
TAGS = {
    ("linux", "amd64"): "manylinux2014_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux2014_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}
GIVEN = os.environ.get("CONCORD_PROGRAM")
CAN_BUILD = (GOOS, GOARCH) in TAGS and (CHECKOUT / "cmd" / "concord").is_dir() and shutil.which("go") is not None
HOLDS_PROGRAM = CAN_BUILD if GIVEN is None else GIVEN != ""


class BuildWithProgram(build_py):
    def run(self) -> None:
        # An editable installation runs from the sources, so there the program lies among them.
        folder = Path("src" if self.editable_mode else self.build_lib, "concord_program").resolve()
        program = folder / ("concord.exe" if GOOS == "windows" else "concord")
        for earlier in folder.glob("concord*"):
            earlier.unlink()
        super().run()
        if GIVEN:
            shutil.copy(GIVEN, program)
        elif HOLDS_PROGRAM:
            command = ["go", "build", "-trimpath", "-ldflags=-s", "-o", str(program), "./cmd/concord"]
            subprocess.run(command, cwd=CHECKOUT, env={**os.environ, "CGO_ENABLED": "0"}, check=True)


class WheelForPlatform(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", TAGS[GOOS, GOARCH] if HOLDS_PROGRAM else "any"


setup(
    cmdclass={"build_py": BuildWithProgram, "bdist_wheel": WheelForPlatform},
    entry_points={"console_scripts": ["concord = concord_program:main"] if HOLDS_PROGRAM else []},
)
