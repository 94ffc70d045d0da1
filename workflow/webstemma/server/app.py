"""The server's addresses."""

from typing import Any

from flask import Flask, Response, jsonify, request
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException

from webstemma.api.archive import Archive
from webstemma.core.errors import UserError
from webstemma.core.output.masking import masked
from webstemma.core.output.sharing import Redactor
from webstemma.meaning.labels import LABELS
from webstemma.report.rendering import template_environment
from webstemma.server import queries
from webstemma.server.access import guard
from webstemma.server.estimates import estimates
from webstemma.server.explorer import ServedStudy
from webstemma.server.label_sheet import LabelSheet

_LARGEST_REQUEST = 10**6


class _Sample(BaseModel):
    size: int


class _Label(BaseModel):
    id: str
    label: str | None


def _text(status: int, message: str) -> Response:
    return Response(message, status, mimetype="text/plain")


def create_app(served: ServedStudy, sheet: LabelSheet, token: str) -> Flask:
    app, archive = Flask(__name__, static_folder=None), Archive(served.study)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    guard(app, token)
    template = template_environment().get_template("served.html")
    synthetic = served.synthetic
    page = template.render(name=served.study.results.parent.resolve().name, synthetic=synthetic)

    @app.errorhandler(UserError)
    @app.errorhandler(OSError)
    @app.errorhandler(ValidationError)
    def explain(error: Exception) -> Response:
        return _text(400, masked(str(error)))

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return _text(error.code or 500, error.description or error.name)

    @app.get("/")
    def home() -> str:
        return page

    @app.get("/api/overview")
    def overview() -> dict[str, Any]:
        return served.overview()

    @app.get("/api/results")
    def results() -> dict[str, Any]:
        return served.results(request.args.to_dict(flat=False))

    @app.get("/api/download")
    def download() -> dict[str, Any]:
        return served.download(request.args.to_dict(flat=False))

    @app.get("/api/passage")
    def passage() -> Response:
        start = request.args.get("child_start", -1, int)
        return jsonify(served.passage(request.args["new"], start, request.args["child_url"]))

    @app.get("/api/page")
    def one_page() -> dict[str, Any]:
        return served.page(request.args["url"])

    @app.get("/api/query")
    def query() -> dict[str, Any]:
        return queries.answer(archive, request.args["text"], synthetic)

    @app.get("/api/query.csv")
    def query_csv() -> Response:
        return Response(queries.as_csv(archive, request.args["text"]), mimetype="text/csv")

    @app.get("/api/sample")
    def sample() -> dict[str, Any]:
        file = Redactor(served.study.results).file_name(str(sheet.file.absolute()))
        return {"file": file, "labels": LABELS, "rows": sheet.rows()}

    @app.post("/api/sample")
    def draw_sample() -> dict[str, Any]:
        sheet.draw(_Sample.model_validate(request.json).size)
        return sample()

    @app.post("/api/label")
    def label() -> dict[str, Any]:
        given = _Label.model_validate(request.json)
        sheet.label(given.id, given.label)
        return {}

    @app.get("/api/estimates")
    def corrected_estimates() -> dict[str, Any]:
        return estimates(served, sheet)

    return app
