"""`faceatlas measure`"""

from argparse import Namespace
from importlib.metadata import version

from analysis.clinical.assessment import measure
from analysis.clinical.text import text_lines
from dashboard.cli import console
from dashboard.cli.source import SYNTHETIC, load


def run(options: Namespace) -> None:
    assessment = measure(load(options), options.norms)
    console.warn(assessment.warnings)
    if options.json:
        console.show_json({**assessment.as_json(), "version": version("faceatlas")})
        return
    if assessment.cohort.synthetic:
        console.show([SYNTHETIC, ""])
    console.show(text_lines(assessment))
