"""The report as one HTML page that needs no other file."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from itertools import groupby

import jinja2

from .. import RESOURCES
from .blocks import Block, Chart, Report

Pictures = Mapping[Chart, bytes]
"""An SVG for each chart. Charts with none are left out."""


def render_html(report: Report, pictures: Pictures) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((RESOURCES / "report.html").read_text(encoding="utf-8"))
    return template.render(
        report=report,
        sections=[(section, _grouped_by_kind(section.blocks)) for section in report.sections],
        pictures={chart: b64encode(picture).decode() for chart, picture in pictures.items()},
    )


def _grouped_by_kind(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbouring blocks of one kind, so that charts can stand side by side."""
    return [(kind, list(group)) for kind, group in groupby(blocks, _kind_of)]


def _kind_of(block: Block) -> str:
    """The name by which the template knows the block."""
    return "Chart" if isinstance(block, Chart) else type(block).__name__
