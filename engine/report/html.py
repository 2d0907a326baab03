"""The report as one HTML page that needs no other file."""

from base64 import b64encode
from collections.abc import Mapping
from itertools import groupby

import jinja2

from .. import RESOURCES
from .blocks import Chart, Report

Pictures = Mapping[Chart, bytes]
"""A PNG for each chart. Charts with none are left out."""


def render_html(report: Report, pictures: Pictures, for_pdf: bool = False) -> str:
    """`for_pdf` keeps to the HTML that Qt's text layout understands."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    sections = [
        (section, [(sort, list(blocks)) for sort, blocks in groupby(section.blocks, _sort_of)])
        for section in report.sections
    ]
    return environment.from_string((RESOURCES / "report.html").read_text(encoding="utf-8")).render(
        report=report,
        sections=sections,
        pictures={chart: b64encode(picture).decode() for chart, picture in pictures.items()},
        for_pdf=for_pdf,
    )


def _sort_of(block: object) -> str:
    return "Chart" if isinstance(block, Chart) else type(block).__name__
