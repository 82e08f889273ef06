"""How the command line words the options that the library advises."""

import shlex

import slopewise as sw

# Options whose flag is not simply their name.
_FLAGS = {("predict", "weights"): "at_weight", ("inverse_predict", "weights"): "value_weight"}


def as_flag(option: "sw.Option") -> str:
    """The option as it is typed in a shell."""
    if option.is_function:
        return f"slopewise fit --method {option.name}"
    if option.name == "mean_response":
        return "--mean"
    if option.is_method and option.name in ("means", "slopes"):
        flags = map(as_flag, [sw.Option(option.name, option.value), *option.options])
        return f"slopewise estimate {' '.join(flags)}"
    name = _FLAGS.get((option.of or "", option.name), option.name).replace("_", "-")
    if len(name) == 1:
        return f"-{name}"
    if option.value is None or option.value is True:
        return f"--{name}"
    if option.value is False:
        return f"--no-{name}"
    values = option.value if isinstance(option.value, list) else [option.value]
    if isinstance(option.value, dict):
        values = [f"{key}={value}" for key, value in option.value.items()]
    if name == "lines" and isinstance(option.value, tuple):
        values = [":".join(str(end or "") for end in option.value)]
    if name in ("without", "at"):
        values = [",".join(map(str, values))]
    return " ".join(f"--{name} {shlex.quote(str(value))}" for value in values)
