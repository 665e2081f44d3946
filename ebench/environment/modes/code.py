"""Code mode: the tools, and `exec_code` beside them."""

from collections.abc import Sequence

from ebench.environment.code_mode import EXEC_CODE, CodeSession
from ebench.environment.modes.spec import Equipment, ModeSpec, Route, Seat, Turn
from ebench.environment.toolbox import Extended, Extra


def _equip(seat: Seat) -> Equipment:
    session = CodeSession(seat.tools, seat.journal, seat.environment.domain, faces=seat.faces)
    exec_code = Extra(seat.environment.interface.exec_code, session.run)
    tools = Extended(seat.tools, seat.journal, exec_code)
    return Equipment(tools, lambda: session.calls, session.release, programs=(EXEC_CODE,))


def _play(route: Route) -> Sequence[Turn]:
    return route.turns if route.program is None else [[(EXEC_CODE, {"code": route.program})]]


MODE = ModeSpec(_equip, _play, identity={"sandbox": "cpython"}, runs_code=True)
