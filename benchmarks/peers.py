"""The judges to compare with, each installed from PyPI into an environment of its own."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HOME = Path(__file__).parents[1] / "build" / "peers"


@dataclass(frozen=True)
class Peer:
    package: str
    version: str
    script: str

    @property
    def folder(self) -> Path:
        return HOME / f"{self.package}-{self.version}"

    def command(self) -> str:
        """The path of its command. It is installed first if need be."""
        script = self.folder / "bin" / self.script
        if not script.exists():
            print(f"installing {self.package} {self.version}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", self.folder], check=True)
            install = ["-m", "pip", "install", "--quiet", f"{self.package}=={self.version}"]
            subprocess.run([self.folder / "bin" / "python", *install], check=True)
        return str(script)


PROBLEMTOOLS = Peer("problemtools", "1.20260907", "verifyproblem")
BAPCTOOLS = Peer("bapctools", "2026.10.0", "bt")
OJ = Peer("online-judge-tools", "11.5.1", "oj")
