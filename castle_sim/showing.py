"""How a notebook shows the objects of layers that lie below the code that draws them."""

from importlib import import_module

# By name, so that the drawing is loaded only when a notebook asks for it.
_DRAWN_BY = {
    "scenario": ("castle_sim.output.notebook", "scenario_html"),
    "result": ("castle_sim.output.notebook", "result_html"),
}


def as_html(kind: str, shown: object) -> str:
    module, function = _DRAWN_BY[kind]
    return str(getattr(import_module(module), function)(shown))
