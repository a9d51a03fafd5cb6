"""What a kind of layer needs to give its own parts and advice."""

# ruff: noqa: F401

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.perception.probe import LayerProbe, Part
from render_farm.checks.perception.viewer import Viewer
