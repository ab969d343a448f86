"""Rule tables that Golly runs at once, and that have far too many cases to compile."""


def variables(names, states):
    return [f"var {name}={{{','.join(map(str, states))}}}" for name in names]


def numbered(name, count):
    return [f"{name}{number}" for number in range(count)]


def source(name, states, symmetries, lines):
    head = [f"@RULE {name}", "@TABLE", f"n_states:{states}", "neighborhood:Moore"]
    return "\n".join([*head, f"symmetries:{symmetries}", *lines, ""])


def bridge():
    """A cell is born between two opposite neighbours of one state, of which there are 100."""
    lines = variables(["m"], range(1, 101)) + variables(numbered("q", 8), range(101))
    for at in range(4):
        ring = ["m" if place % 4 == at else f"q{place}" for place in range(8)]
        lines.append(",".join(["0", *ring, "m"]))
    return source("Bridge", 101, "none", lines)


def tinted_trail():
    """Life on the odd states of 255, with inherited tints and a trail that fades."""
    on, off, anything = numbered("on", 3), numbered("off", 7), numbered("q", 8)
    lines = variables(on, range(1, 255, 2)) + variables(off, range(0, 255, 2))
    lines += variables(anything, ["on0", "off0"]) + variables(["tint"], range(3, 64, 2))
    lines += variables(["me"], ["on0"])
    transitions = [
        ["off6", "tint", "tint", "on0", *off[:5], "tint"],
        ["off6", *on, *off[:5], "1"],
        ["me", *on[:2], *off[:6], "me"],
        ["me", *on, *off[:5], "me"],
        ["me", *anything, "2"],
        *([str(state), *anything, str(state + 2)] for state in range(2, 254, 2)),
    ]
    return source("TintedTrail", 255, "permute", lines + [",".join(one) for one in transitions])
