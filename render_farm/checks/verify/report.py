"""What `verify` finds."""

from dataclasses import dataclass, field
from typing import Any

from render_farm.delivery.flashes.report import FlashReport


@dataclass
class Report:
    """`facts` and `provenance` hold JSON values. A file with no `faults` is sound."""

    path: str
    facts: dict[str, Any] = field(default_factory=dict)
    provenance: dict[str, Any] | None = None
    faults: list[str] = field(default_factory=list)
    flashes: dict[str, Any] | None = None

    def fault(self, message: str) -> None:
        if message not in self.faults:
            self.faults.append(message)

    def add_flashes(self, flashes: FlashReport) -> None:
        self.flashes = flashes.as_json()
        if not flashes.passes:
            self.fault(f"it may cause seizures: {flashes.summary()}")

    def check_against_provenance(self, *names: str) -> None:
        for name in names:
            if self.provenance and self.provenance.get(name) != self.facts.get(name):
                self.fault(f"{name}: it has {self.facts.get(name)}, but was rendered with {self.provenance.get(name)}")
