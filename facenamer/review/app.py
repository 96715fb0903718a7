"""The review's addresses. None takes a file's name: episodes and tracks are asked for by their place in the run."""

import logging
import secrets
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from facenamer.errors import InputError
from facenamer.report.page import VIEW, as_json, render_page
from facenamer.report.summary import summarize
from facenamer.review import media
from facenamer.review.edits import Edit
from facenamer.review.guard import OwnPageOnly
from facenamer.review.live import LiveRun, Snapshot, StaleError
from facenamer.review.questions import next_questions
from facenamer.run import Run

log = logging.getLogger(__name__)

STATIC = Path(__file__).parent / "static"
SCRIPTS = ("server", "overlay", "sound", "player", "dialogs", "editing", "lines", "question", "keys", "review")
FILES = [*VIEW, STATIC / "review.css", *(STATIC / f"{name}.js" for name in SCRIPTS)]
QUESTIONS_AHEAD = 30
LONG_POLL_S = 20.0


class Change(Edit):
    layout: str


class Undo(BaseModel):
    change: str


class Poll(BaseModel):
    server: str = ""
    after: int = -1


class Stretch(BaseModel):
    start: float = Field(ge=0, le=1e7)
    seconds: float = Field(ge=0, le=30)


class Review:
    def __init__(self, live: LiveRun) -> None:
        self.live = live
        self.server = secrets.token_hex(4)  # revisions of two starts cannot be compared
        self._summary = lru_cache(maxsize=2)(_summary)
        self._page = lru_cache(maxsize=1)(self._render)
        self._page(live.snapshot)  # now, so that it opens at once

    def describe(self, snapshot: Snapshot) -> dict[str, Any]:
        return {
            **self._summary(snapshot.run),
            "server": self.server,
            "layout": snapshot.layout,
            "revision": snapshot.revision,
            "busy": snapshot.busy,
            "outcome": snapshot.outcome,
            "problem": snapshot.problem or snapshot.write_problem,
            "changes": len(snapshot.changes),
            "lastChange": snapshot.changes[-1] if snapshot.changes else None,
        }

    def page(self, request: Request) -> Response:
        return HTMLResponse(self._page(self.live.snapshot))

    def state(self, request: Request) -> Response:
        """The state, once it is later than the page's; 204 if that takes long."""
        poll = Poll.model_validate(dict(request.query_params))
        seen = poll.after if poll.server == self.server else -1
        snapshot = self.live.after(seen, LONG_POLL_S)
        return _json(self.describe(snapshot)) if snapshot.revision > seen else Response(status_code=204)

    async def change(self, request: Request) -> Response:
        change = Change.model_validate_json(await request.body())
        return await run_in_threadpool(lambda: _json(self.describe(self.live.apply(change, change.layout))))

    async def undo(self, request: Request) -> Response:
        undo = Undo.model_validate_json(await request.body())
        return await run_in_threadpool(lambda: _json(self.describe(self.live.undo(undo.change))))

    def thumbnail(self, request: Request) -> Response:
        snapshot = self.live.snapshot
        row = request.path_params["row"]
        is_current = request.query_params.get("layout") == snapshot.layout and row < snapshot.run.show.track_count
        if not (is_current and (picture := snapshot.run.show.thumbnail(row))):
            raise HTTPException(404)
        return Response(picture, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})

    def playback(self, request: Request) -> Response:
        try:
            return _json(media.playback(self._video(request)))
        except InputError as error:
            return _json({"mode": "none", "note": str(error)})

    def video(self, request: Request) -> Response:
        video = self._video(request)
        # Asking how it plays also proves that the file is a video, whatever a run from elsewhere points at.
        if (playback := media.playback(video))["mode"] != "video":
            raise HTTPException(404)
        return FileResponse(video, media_type=playback["type"])

    def faces(self, request: Request) -> Response:
        stretch = Stretch.model_validate(dict(request.query_params))
        end_s = stretch.start + stretch.seconds
        return _json(media.faces_between(self.live.snapshot.run, self._episode(request), stretch.start, end_s))

    def lines(self, request: Request) -> Response:
        return _json(media.lines_of(self.live.snapshot.run, self._episode(request)))

    def frames(self, request: Request) -> Response:
        stretch = Stretch.model_validate(dict(request.query_params))
        return _json(media.frames_from(self._video(request), stretch.start, stretch.seconds))

    def sound(self, request: Request) -> Response:
        stretch = Stretch.model_validate(dict(request.query_params))
        return Response(media.sound_from(self._video(request), stretch.start, stretch.seconds), media_type="audio/wav")

    def _render(self, snapshot: Snapshot) -> str:
        return render_page(self.describe(snapshot), FILES, reach="'self' data:")

    def _episode(self, request: Request) -> int:
        if (index := request.path_params["episode"]) >= len(self.live.snapshot.run.show.episodes):
            raise HTTPException(404)
        return index

    def _video(self, request: Request) -> Path:
        run = self.live.snapshot.run
        return media.own_video(run.show.episodes[self._episode(request)], run.settings.cache)


def make_app(live: LiveRun, token: str) -> Starlette:
    review = Review(live)
    routes = [
        Route("/", review.page),
        Route("/api/state", review.state),
        Route("/api/changes", review.change, methods=["POST"]),
        Route("/api/undo", review.undo, methods=["POST"]),
        Route("/api/thumbnails/{row:int}", review.thumbnail),
        Route("/api/episodes/{episode:int}", review.playback),
        Route("/api/episodes/{episode:int}/video", review.video),
        Route("/api/episodes/{episode:int}/faces", review.faces),
        Route("/api/episodes/{episode:int}/frames", review.frames),
        Route("/api/episodes/{episode:int}/lines", review.lines),
        Route("/api/episodes/{episode:int}/sound", review.sound),
    ]
    handlers: dict[Any, Any] = {InputError: _refuse, ValidationError: _refuse, Exception: _fail}
    return Starlette(routes=routes, middleware=[Middleware(OwnPageOnly, token)], exception_handlers=handlers)


def _summary(run: Run) -> dict[str, Any]:
    return {**summarize(run), "questions": [asdict(question) for question in next_questions(run, QUESTIONS_AHEAD)]}


def _json(value: dict[str, Any]) -> Response:
    return Response(as_json(value), media_type="application/json")


def _fail(request: Request, error: Exception) -> Response:
    log.warning("%s failed: %r", request.url.path, error)
    return PlainTextResponse(ascii(error), 500)


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return PlainTextResponse(": ".join([*map(str, first["loc"][:1]), first["msg"]]), 400)
    return PlainTextResponse(str(error).encode(errors="replace"), 409 if isinstance(error, StaleError) else 400)
