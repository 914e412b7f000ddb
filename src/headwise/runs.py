"""One run, from the user's sources to the files written."""

import json
import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from headwise.batch import Step, Task, Work, process, process_live
from headwise.errors import InputError
from headwise.files import replacing
from headwise.media.box_files import BoxFile
from headwise.media.sources import Live, Source, as_source, is_video, list_sources
from headwise.output.annotated import plan_copies
from headwise.output.charts import YawTimeline, require_plots
from headwise.output.opentrack import OpentrackSender
from headwise.output.resuming import Checkpoint, read_checkpoint
from headwise.output.rows import source_name
from headwise.output.targets import check_targets
from headwise.output.terminal import TerminalTable
from headwise.output.writers import Write, journal_path, meta_path, reopen_parquet, result_writer
from headwise.run_settings import Settings, check_same_run, describe


class Run:
    """Checks everything it can when made; `steps` then does the work."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._boxes = BoxFile(settings.boxes, settings.box_kind) if settings.boxes else None
        self.sources = self._list_sources()
        """By their names in the results."""
        self._work = Work(
            threads=settings.threads,
            model=settings.model,
            finder=settings.finder,
            device=settings.device,
            crops=settings.crops,
            kind=self._boxes.kind if self._boxes else settings.box_kind or "head",
            smooth=settings.smooth,
            reconnect=settings.reconnect,
        )
        self._sender = OpentrackSender(settings.opentrack) if settings.opentrack else None
        sources = list(self.sources.values())
        self._copies = plan_copies(sources, settings.annotate) if settings.annotate else {}
        outputs = [settings.output, journal_path(settings.output)] if settings.output else []
        self._resuming = settings.resume and any(path.exists() for path in outputs)
        targets = [*self._copies.values(), *set(outputs)]
        if settings.plot:
            if [*map(is_video, sources)] != [True] or settings.plot.suffix.lower() != ".png":
                raise InputError("--plot takes one video, and a name that ends in .png")
            require_plots()
            targets += [settings.plot]
        inputs = [p for p in (*sources, settings.boxes, settings.model) if isinstance(p, Path)]
        check_targets(targets, inputs, settings.overwrite or self._resuming)
        # A cluster's GPUs need not be on this computer.
        here = replace(self._work, device="cpu") if settings.scheduler else self._work
        self._estimator = here.estimator()
        self._meta = describe(settings, self._work.kind, self._estimator.threads)

    def _list_sources(self) -> dict[str, Source]:
        settings = self._settings
        given = [as_source(word) for word in settings.sources]
        paths = [source for source in given if isinstance(source, Path)]
        if len(paths) < len(given):
            if len(given) > 1 or settings.boxes or settings.resume or settings.scheduler:
                raise InputError(
                    "a camera or stream must be the only source, "
                    "and takes no --boxes, --resume or --scheduler"
                )
            return {source_name(given[0]): given[0]}
        paths = list_sources(paths or (self._boxes.sources if self._boxes else []))
        if not paths:
            raise InputError("nothing to read: name a photo, a folder or a video")
        if self._boxes:
            self._boxes.check_matches(paths)
        return {source_name(path): path for path in paths}

    def steps(self) -> Generator[Step]:
        """Each frame or fault, once it has been written."""
        plot, timeline = self._settings.plot, YawTimeline()
        with ExitStack() as stack:
            point = self._checkpoint()
            steps = self._start(stack, point)
            write = self._open_output(stack, point)
            if plot:
                # On the way out, since a live source ends only when it is interrupted.
                stack.callback(timeline.save, plot, Path(next(iter(self.sources))).name)
            for name in point.unreadable:
                yield Step(name, [], f"{name}: was unreadable before the run was resumed")
            for step in stack.enter_context(closing(steps)):
                # Frames already written are read again, since the tracks depend on them.
                if step.name == point.current and point.frames and not step.fault:
                    point.frames -= 1
                else:
                    write(step.rows)
                if step.frame and plot:
                    timeline.add(step.frame)
                if step.frame and self._sender:
                    self._sender.send(step.frame)
                yield step

    def _checkpoint(self) -> Checkpoint:
        output = self._settings.output
        if not (output and self._resuming):
            return Checkpoint()
        check_same_run(meta_path(output), self._meta)
        journal = journal_path(output)
        if reopened := not journal.exists():
            reopen_parquet(output)
        point = read_checkpoint(journal)
        if others := (point.done | {point.current}) - {None, *self.sources}:
            if reopened:
                journal.unlink()
            raise InputError(
                f"{output}: has rows for {others.pop()}, which is not among these sources; "
                "--resume needs the same sources, from the same folder"
            )
        return point

    def _start(self, stack: ExitStack, point: Checkpoint) -> Generator[Step]:
        settings, tasks = self._settings, self._tasks(point)
        if isinstance(next(iter(self.sources.values())), Live):
            return process_live(self._work, self._estimator, next(tasks))
        jobs = min(settings.jobs, len(self.sources) - len(point.done))
        if jobs < 2 and not settings.scheduler:
            return process(self._work, self._estimator, tasks)
        from headwise.workers import cluster_workers, local_workers, spread

        workers = cluster_workers(settings.scheduler) if settings.scheduler else local_workers(jobs)
        work = replace(self._work, threads=settings.threads or 1)
        return spread(stack.enter_context(workers), work, tasks)

    def _tasks(self, point: Checkpoint) -> Iterator[Task]:
        for name in sorted(self.sources, key=lambda name: name != point.current):
            if name not in point.done:
                source = self.sources[name]
                boxes = self._boxes.of(source) if self._boxes and isinstance(source, Path) else None
                yield Task(source, name, boxes, self._copies.get(source))

    def _open_output(self, stack: ExitStack, point: Checkpoint) -> Write:
        output = self._settings.output
        if not output:
            return TerminalTable(list(self.sources), any(map(is_video, self.sources.values())))
        if self._resuming:
            os.truncate(journal_path(output), point.size)
        elif journal_path(output) != output:
            output.unlink(missing_ok=True)
        with replacing(meta_path(output)) as draft:
            draft.write_text(json.dumps(self._meta, indent=2) + "\n")
        return stack.enter_context(result_writer(output, append=self._resuming))
