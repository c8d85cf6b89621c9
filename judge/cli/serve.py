"""judge serve"""

from typing import Any

import click
from msgspec.structs import replace

from judge.cli import options
from judge.cli.invocation import Invocation
from judge.core.diagnostics import BadInput
from judge.engine.engine import Engine
from judge.formats.workspace import find_workspace
from judge.sandbox.command import Mode
from judge.web.hosts import is_loopback


@click.command("serve")
@click.option(
    "--port",
    type=options.PORT,
    default=8421,
    metavar="N",
    help="8421 by default; 0 for any free port.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Any address but loopback needs the full sandbox.",
)
@click.option(
    "--queue",
    type=click.IntRange(1),
    default=500,
    metavar="N",
    help="The limit on waiting submissions; 500 by default.",
)
@options.running
def command(**given: Any) -> None:
    """Read problems and submit solutions in a browser.

    Prints an address with a random token, or the one in JUDGE_TOKEN. Whoever has it can run
    code here, in the sandbox.

    \b
    Example:
      judge serve --port 8421
    """
    Invocation(given).run(_serve)


def _serve(invocation: Invocation) -> None:
    given, workspace = invocation.options, find_workspace()
    try:  # the web server is an optional extra
        from judge.web.server import serve
    except ModuleNotFoundError as missing:
        fix = "install the web extra: `pip install 'judge-harness[web]'`, or run `make serve`"
        raise BadInput(f"the server needs {missing.name}, which is not installed", fix) from None
    if workspace.root is None:
        raise BadInput("there are no problems here", "start one with `judge new ID`")
    settings = replace(options.settings(given), draws=True)
    with Engine(settings, invocation.emit) as engine:
        gaps = engine.pool.protections.gaps()
    if not is_loopback(given["host"]):
        if gaps:
            cause = f"only loopback is served while the sandbox does not restrict {gaps}"
            raise BadInput(cause, "leave --host out")
        settings = replace(settings, sandbox=Mode.STRICT)
    serve(workspace, settings, (given["host"], given["port"]), given["queue"], invocation.emit)
