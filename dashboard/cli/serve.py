"""`faceatlas serve`"""

from argparse import Namespace

from dashboard.server import serve


def run(options: Namespace) -> None:
    serve(
        options.source,
        metadata=options.metadata,
        scheme=options.scheme,
        units=options.units,
        norms=options.norms,
        port=options.port,
        browser=not options.no_browser,
    )
