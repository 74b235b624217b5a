"""The engine for Blokus 3D, which reads few of the knobs."""

from gpusearch.engines.engine import Engine
from gpusearch.jobs.settings import Settings
from gpusearch.rules.ruleset import Ruleset
from gpusearch.words import flag

_USUAL = Settings(strategy="backtrack", budget=300, tries=2, placement_noise=300).chosen()


class Cubes(Engine):
    kernel, revision = "stack", 1
    worker_class = "gpusearch.engines.cubes.worker:CubeWorker"

    def tables_type(self, rules: Ruleset) -> None:
        return None


def settled(settings: Settings, rules: Ruleset) -> Settings:
    """Raises InputError for any other knob."""
    chosen = {knob: value for knob, value in settings.chosen().items() if value != "auto"}
    for knob, value in chosen.items():
        if knob not in _USUAL or value == "refill":
            rules.check_flat(flag(knob) + " refill" * (value == "refill"))
    return Settings(**(_USUAL | chosen))
