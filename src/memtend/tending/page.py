"""A report as one HTML page, with no script and nothing to fetch."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from memtend.tending.report import Report

SHOWN = 1000


def page(report: Report) -> str:
    template = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = "{:,}".format
    return environment.from_string(template).render(report=report, shown=SHOWN)
