"""The settings of the search for Blokus 3D, which reads few of the knobs."""

from gpusearch.jobs.settings import Settings
from gpusearch.rules.ruleset import Ruleset

_USUAL = Settings(strategy="backtrack", budget=300, tries=2, placement_noise=300).chosen()


def settled_3d(settings: Settings, rules: Ruleset, kind: str) -> Settings:
    """Raises InputError for any other knob, and for any job but a search."""
    if kind != "search":
        rules.check_flat(f"`gpusearch {kind}`")
    chosen = {knob: value for knob, value in settings.chosen().items() if value != "auto"}
    for knob, value in chosen.items():
        if knob not in _USUAL or value == "refill":
            rules.check_flat(f"--{knob.replace('_', '-')}" + " refill" * (value == "refill"))
    return Settings(**(_USUAL | chosen))
