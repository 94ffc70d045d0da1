"""Copy from a web archive what became of each page in a period: its content, move or end."""

import logging
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from webstemma.collect.http.client import Ask
from webstemma.collect.http.pace import Stopwatch, duration
from webstemma.collect.http.problems import Failed, Refused, Stopped, Unanswered
from webstemma.collect.journal import Entry, Response
from webstemma.collect.keys import page_keys, same_page
from webstemma.collect.links import refresh_target
from webstemma.collect.pulling.cdx import Capture
from webstemma.collect.pulling.holdings import Holdings
from webstemma.collect.pulling.listing import History, Listing, is_known_page, is_redirect, path_of
from webstemma.collect.pulling.replay import fetch_capture
from webstemma.collect.pulling.services import ArchiveClient
from webstemma.collect.request import Pull
from webstemma.core.urls import resolve

log = logging.getLogger(__name__)

LATER_ROUNDS = (60, 300)
"""The seconds to wait before each further try of what is missing at the end."""
_BAR = 20


@dataclass(slots=True)
class Task:
    """One page to pull: its captures in the index, and its records already in the snapshot."""

    history: History
    holdings: Holdings
    held: list[Entry] = field(default_factory=list)
    problem: Refused | Failed | None = None
    tried: bool = False

    @property
    def page(self) -> Entry | None:
        bodies = (self.holdings.original(entry) for entry in self.held if entry.is_page)
        return next((body.entry for body in bodies if body), None)

    @property
    def failed_before(self) -> bool:
        return self.tried or any(entry.kind == "metadata" for entry in self.held)

    def candidates(self) -> list[Capture]:
        """The captures that may yet give the page."""
        answers = [e for e in self.held if e.kind == "response"]
        if self.page:
            return []
        is_file = any(entry.status == 200 for entry in answers)
        return [
            capture
            for capture in self.history.pages
            if (is_known_page(capture) or not is_file)
            and not any((entry.url, entry.at) == (capture.url, capture.at) for entry in answers)
        ]

    def sequel(self) -> Capture | None:
        """The redirect or error that is still to be recorded."""
        history = self.history
        capture = history.ending if self.page or self.candidates() else history.other
        return capture if capture and all(e.status != capture.status for e in self.held) else None

    def requests(self) -> list[Capture]:
        """The captures to fetch if nothing fails, including those whose body is already stored."""
        sequel = self.sequel()
        unknown_target = sequel and is_redirect(sequel) and not sequel.location
        return self.candidates()[:1] + ([sequel] if sequel and unknown_target else [])


def plan_tasks(listing: Listing, holdings: Holdings) -> list[Task]:
    tasks = {key: Task(history, holdings) for key, history in listing.histories.items()}
    entries = holdings.journal.entries
    for key, entry in zip(page_keys(resolve(e.url) or "" for e in entries), entries, strict=True):
        if key in tasks:
            tasks[key].held.append(entry)
    return list(tasks.values())


def to_fetch(task: Task, promised: set[str]) -> list[Capture]:
    """Return the captures that need a request, and add their digests to `promised`."""
    needed = []
    for capture in task.requests():
        digest = None if is_redirect(capture) else capture.digest
        if not (digest in promised or task.holdings.find(digest)):
            needed.append(capture)
            promised.update(filter(None, [digest]))
    return needed


class Puller:
    def __init__(self, name: str, pull: Pull, client: ArchiveClient, tasks: list[Task]) -> None:
        self.name, self.pull, self.client, self.tasks = name, pull, client, tasks
        self._lock = threading.Lock()

    def run(self) -> None:
        """What failed in an earlier run comes last, so that it cannot hold up the rest."""
        waiting = [task for task in self.tasks if task.candidates() or task.sequel()]
        fresh = [task for task in waiting if not task.failed_before]
        try:
            self._round(sorted(waiting, key=lambda task: task.failed_before), last=False)
            for number, wait in enumerate(LATER_ROUNDS, start=1):
                again = Unanswered if number > 1 else Failed  # even a 404 gets one retry
                waiting = [task for task in waiting if isinstance(task.problem, again)]
                if any(isinstance(task.problem, Unanswered) for task in waiting):
                    log.info("%d captures are missing. Trying again in %d s.", len(waiting), wait)
                    self.client.pace.pause(wait)
                self._round(waiting, last=number == len(LATER_ROUNDS))
        except Stopped as stop:
            if not all(task.tried for task in fresh):
                raise
            for task in waiting:
                task.problem = task.problem if task.tried else Unanswered(str(stop))
        for task in self.tasks:
            self._conclude(task)

    def _round(self, tasks: list[Task], last: bool) -> None:
        # Pages with one body go to one thread, so that it is fetched once.
        groups: dict[str, list[Task]] = defaultdict(list)
        for task in tasks:
            digest = next((capture.digest for capture in task.candidates()), None)
            groups[digest or task.history.key].append(task)
        promised: set[str] = set()
        costs = {id(task): len(to_fetch(task, promised)) for task in tasks}
        watch, done, total = Stopwatch(), 0, sum(costs.values())
        stops: list[BaseException] = []

        def work(group: list[Task]) -> None:
            nonlocal done
            try:
                for task in group if not stops else ():
                    self._try(task, last)
                    with self._lock:
                        done += costs[id(task)]
                        if done and watch.report_is_due():
                            self._report(done, total, watch.seconds)
            except BaseException as stop:
                stops.append(stop)
                self.client.pace.closed = True

        with ThreadPoolExecutor(self.client.connections) as pool:
            try:
                list(pool.map(work, groups.values()))
            except BaseException as interruption:
                stops.append(interruption)
                self.client.pace.closed = True
        if stops:
            self._note_gaps(tasks)
            raise stops[0]

    def _report(self, done: int, total: int, seconds: float) -> None:
        bar = ("━" * (_BAR * done // total)).ljust(_BAR, "·")
        left = duration(seconds * (total - done) / done)
        log.info("%s %s %s captures, about %s left", self.name, bar, f"{done:,}/{total:,}", left)

    def _try(self, task: Task, last: bool) -> None:
        ask = Ask(attempts=1, again=True) if task.failed_before else Ask()
        task.problem = None
        try:
            self._get_page(task, ask, last)
            if sequel := task.sequel():
                self._get_sequel(task, sequel, ask)
        except Unanswered as problem:
            task.problem = problem
        except Stopped as stop:
            # Mark this page as tried, so that the next run begins with the others.
            if stop.__cause__:
                task.problem, task.tried = Unanswered(str(stop.__cause__)), True
            raise
        task.tried = True

    def _get_page(self, task: Task, ask: Ask, last: bool) -> None:
        """Fetch the best capture. If it gives no answer, try others only in the last round."""
        candidates = task.candidates()
        while candidates:
            capture = candidates.pop(0)
            try:
                answer = self._get(task, capture, ask)
            except (Refused, Failed) as problem:
                if isinstance(problem, Unanswered) and not last:
                    raise
                task.problem = task.problem or problem
                continue
            if answer.is_page:
                task.problem = None
                candidates = [c for c in candidates if path_of(c) != path_of(capture)]
                onward = candidates and refresh_target(answer)
                if not (onward and same_page(onward, capture.address)):
                    return
            else:
                candidates = [c for c in candidates if c in task.candidates()]
        if task.candidates() and not task.problem:
            task.problem = Failed("the replay is of another capture, which is no page")

    def _get(self, task: Task, capture: Capture, ask: Ask) -> Response:
        holdings = task.holdings
        if body := holdings.find(capture.digest):
            entry, answer = holdings.repeat(body, Response(capture.url, capture.at, 200, []))
            task.held.append(entry)
            return answer
        answer, source = fetch_capture(self.client, self.pull, capture, ask)
        if not any((e.kind, e.url, e.at) == ("response", answer.url, answer.at) for e in task.held):
            as_listed = answer.at == capture.at or self.pull.warcs
            entry = holdings.journal.add(answer, source, capture.digest if as_listed else None)
            task.held.append(entry)
            holdings.add(entry)
        return answer

    def _get_sequel(self, task: Task, capture: Capture, ask: Ask) -> None:
        """Record a page's error or redirect from the index. Only an unknown target is fetched."""
        headers = [("Location", capture.location)] if capture.location else []
        answer = Response(capture.url, capture.at, capture.status or 0, headers, truncated=True)
        source = self.pull.index
        if is_redirect(capture) and not capture.location:
            try:
                fetched = fetch_capture(self.client, self.pull, capture, ask)
            except Unanswered:
                raise
            except (Refused, Failed):
                task.history.outcome.reasons["a redirect whose target is not known"] += 1
            else:
                if fetched[0].status == capture.status:
                    answer, source = fetched
        task.held.append(task.holdings.journal.add(answer, source))

    def _note_gaps(self, tasks: list[Task]) -> None:
        """Record the listed pages that were not fetched, so that the study knows they existed."""
        for task in tasks:
            noted = any(entry.kind == "metadata" for entry in task.held)
            if task.problem and not noted and (listed := task.candidates()):
                journal, reason = task.holdings.journal, str(task.problem)
                task.held.append(journal.add_not_fetched(listed[0].url, listed[0].at, reason))

    def _conclude(self, task: Task) -> None:
        outcome = task.history.outcome
        self._note_gaps([task])
        if task.problem:
            outcome.note(task.problem)
            outcome.gaps += not task.page
        if page := task.page:
            outcome.pages += 1
            outcome.bytes += page.size
        elif not task.problem:
            outcome.skipped += 1
