"""What a user asks for, and which job that means: a new one, or one that a file has begun."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from gpusearch.devices.hardware import Hardware
from gpusearch.errors import InputError
from gpusearch.formats.destination import check_output
from gpusearch.formats.reading import FileName
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.jobs.stop import Stop
from gpusearch.jobs.task import Task
from gpusearch.rules.problem import Problem
from gpusearch.runtime.options import ProblemOptions
from gpusearch.words import flag


@dataclass(frozen=True, kw_only=True)
class Request:
    """None means "not given": a resumed file then has its way, and a new one gets the default."""

    task: Task
    problem: Problem | ProblemOptions  # options are posed only if there is no file to go on with
    inputs: Sequence[FileName] = ()  # the files that the problem is read from
    settings: Settings = field(default_factory=Settings)
    from_knobs: frozenset[str] = frozenset()  # the settings that came by --knobs, and not as flags
    seed: int | None = None
    stop: Stop = field(default_factory=Stop)
    race: bool = False
    first_restart: int | None = None
    traces: int | None = None
    hardware: Hardware = field(default_factory=Hardware)
    output: Path | None = None
    resume: bool = False
    overwrite: bool = False

    def __post_init__(self) -> None:
        self.task.check_serves(self.problem.finished)
        if self.resume and self.overwrite:
            raise InputError("--resume keeps a file and --overwrite replaces it. Give only one.")
        if self.resume and self.output is None:
            raise InputError("--resume needs the file to go on with. Name it with -o FILE.")
        if self.race and not (self.stop.games or (self.resume and not self.stop)):
            raise InputError("--race takes the first games to turn up. Say how many with --games.")
        if self.output:
            check_output(self.output, self.inputs)

    def posed(self) -> Problem:
        given = self.problem
        return given if isinstance(given, Problem) else given.problem(self.task.default_family)

    def new_job(self) -> Job:
        seed = draw_seed() if self.seed is None else self.seed
        problem = self.posed()
        try:
            return Job.new(self.task, problem, self.settings, seed * self.task.has_seed)
        except InputError as error:
            if any(flag(knob) in str(error) for knob in self.from_knobs):
                raise InputError(f"{error} That knob comes from --knobs.") from None
            raise

    def with_knobs(self, settings: Settings) -> "Request":
        """`settings` are its own, and those that --knobs adds."""
        added = settings.chosen().keys() - self.settings.chosen().keys()
        return replace(self, settings=settings, from_knobs=frozenset(added))

    def resumed_job(self, stored: Sequence[Job]) -> Job:
        """The last of a file's jobs that the options agree with, under today's revision."""
        alike = [job for job in reversed(stored) if type(job.task) is type(self.task)]
        if not alike:
            raise InputError(
                f"{self.output} was written by `gpusearch {stored[-1].task.command}`. Resume it "
                "with that command, or choose another file."
            )
        agreed = [job for job in alike if not self._contradictions(job)]
        if not agreed:
            named = self._contradictions(alike[0])
            raise InputError(
                f"{' and '.join(named)} contradict{'s' * (len(named) == 1)} {self.output}, which "
                f"holds {alike[0].problem}. Leave {'it' if len(named) == 1 else 'them'} out, or "
                "choose another file."
            )
        old = agreed[0]
        if old.is_current:
            return old
        if not old.task.spans_revisions:
            raise InputError(
                f"{self.output} was begun by revision {old.revision} of the search, whose subtrees "
                "are not today's. Finish it with the release that made it, or begin another file."
            )
        renewed = old.renewed()
        return next((job for job in agreed if job == renewed), renewed)

    def _contradictions(self, job: Job) -> list[str]:
        if isinstance(self.problem, Problem):
            named = ["The problem"] * (self.problem != job.problem)
        else:
            named = self.problem.clashes(job.problem)
        if self.seed not in (None, job.seed) and job.task.has_seed:
            named.append(f"--seed (stored: {job.seed})")
        for knob, value in self.settings.chosen().items():
            if value not in ("auto", kept := getattr(job.settings, knob)):
                is_flag = knob not in self.from_knobs
                named.append(f"{flag(knob)} (stored: {kept})" if is_flag else "--knobs")
        return list(dict.fromkeys(named)) + self.task.contradictions(job.task)


def draw_seed() -> int:
    """Short enough to type, and exact in any reader of JSON."""
    return secrets.randbelow(10**12)


def fresh_name(job: Job, first_restart: int | None) -> Path:
    """Jobs that start together in one folder differ in seed or first restart, and so in name."""
    parts = [job.task.command, job.problem.family, job.seed, first_restart]
    stem = "-".join(str(part) for part in parts if part is not None)
    names = (Path(stem + (f"_{n}" if n > 1 else "") + ".h5") for n in count(1))
    return next(name for name in names if not name.exists() and not name.is_symlink())
