"""Storm on one property of one model, in a process of its own. Prints JSON.

Usage: storm_check.py SETTING MODEL PROPERTIES NAME CONSTANTS. NAME may be a property's text. The time
leaves out the start of Python.
"""

from __future__ import annotations

import json
import re
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path
from typing import Any

import stormpy
import stormpy.pars


def parse(model: str, properties: str, name: str) -> tuple[Any, Any]:
    program = stormpy.parse_prism_program(model, prism_compatibility=True)
    if "[" in name:
        return program, stormpy.parse_properties(name, program)
    return program, stormpy.parse_properties(Path(properties).read_text(), program, property_filter=[name])


def sweep(setting: str, model: str, properties: str, name: str, constants: str) -> float:
    """The sum of the values, where the last constant is `name=first:step:last`. The setting `parametric` builds once."""
    fixed, _, swept = constants.rpartition(",")
    constant, _, ends = swept.partition("=")
    first, step, last = map(Fraction, ends.split(":"))
    points = [first + count * step for count in range((last - first) // step + 1)]
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as opened:
        # Storm sets only a constant that has no value.
        opened.write(re.sub(rf"(const double\s+{constant})\s*=[^;]*", r"\1", Path(model).read_text()))
        opened.flush()
        program, asked = parse(opened.name, properties, name)
    if setting != "parametric":
        return sum(check(setting, program, asked, f"{fixed},{constant}={float(point)}") for point in points)
    program, asked = stormpy.instantiate_constants(program, fixed, asked)
    chain = stormpy.build_model[stormpy.RationalFunction](program, asked)
    (parameter,) = chain.collect_probability_parameters()
    instantiator = stormpy.pars.ModelInstantiator(chain)
    instances = (
        instantiator.instantiate({parameter: stormpy.RationalFunctionCoefficient(str(point))}) for point in points
    )
    return sum(greatest(instance, asked[0], stormpy.Environment()) for instance in instances)


def greatest(chain: Any, asked: Any, environment: Any) -> float:
    values = stormpy.model_checking(chain, asked, only_initial_states=True, environment=environment)
    return max(float(values.get_value(state)) for state in chain.initial_states)


def check(setting: str, program: Any, asked: Any, constants: str) -> float:
    """The greatest value over the initial states. SETTING is sparse, sparse-unsound or hybrid-unsound."""
    if constants:
        program, asked = stormpy.instantiate_constants(program, constants, asked)
    environment = stormpy.Environment() if setting.endswith("unsound") else None  # the default is sound, to 1e-6
    if setting.startswith("hybrid"):
        chain = stormpy.build_symbolic_model(program, asked[:1])
        values = stormpy.model_checking(chain, asked[0], engine=stormpy.Engine.HYBRID, environment=environment)
        values.filter(stormpy.create_filter_initial_states(chain))
        return float(values.get_max())
    return greatest(stormpy.build_model(program, asked[:1]), asked[0], environment)


if __name__ == "__main__":
    began = time.perf_counter()
    value = sweep(*sys.argv[1:]) if ":" in sys.argv[5] else check(sys.argv[1], *parse(*sys.argv[2:5]), sys.argv[5])
    # Storm's own warnings go to standard output too, so this starts a line of its own.
    print("\n" + json.dumps({"value": value, "seconds": time.perf_counter() - began}))
