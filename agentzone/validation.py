"""The report of `agentzone validate`."""

from dataclasses import dataclass, field

from agentzone.terminal import err, out
from zonespec import ConfigError, Problem, Zone, load_zone
from zonespec.environments_file import environment_names


@dataclass
class Validation:
    zones: list[Zone] = field(default_factory=list)
    problems: set[Problem] = field(default_factory=set)

    @property
    def notices(self) -> list[Problem]:
        return sorted({notice for zone in self.zones for notice in zone.notices})

    def show(self) -> None:
        for notice in self.notices:
            err.print(f"notice: {notice}", style="dim")
        for zone in self.zones:
            hosts, targets = " and ".join(zone.environment.hosts), ", ".join(zone.targets) or "none"
            out.print(f"✓ {zone.env}: {', '.join(zone.agents)} on {hosts}; targets: {targets}")
        for problem in sorted(self.problems):
            err.print(str(problem))

    def as_json(self) -> dict[str, object]:
        def listed(problems: list[Problem]) -> list[dict[str, object]]:
            return [{"file": str(p.file), "line": p.line, "message": p.message} for p in problems]

        return {
            "version": 1,
            "valid_environments": [zone.env for zone in self.zones],
            "problems": listed(sorted(self.problems)),
            "notices": listed(self.notices),
        }


def validate_project(env: str | None) -> Validation:
    """Load one environment of the project in the current folder, or all of them."""
    report = Validation()
    try:
        names = [env] if env else environment_names() or ["dev"]
    except ConfigError as error:
        return Validation(problems=set(error.problems))
    for name in names:
        try:
            report.zones.append(load_zone(env=name))
        except ConfigError as error:
            report.problems.update(error.problems)
    return report
