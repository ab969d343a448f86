"""Answers questions with python-lifelib, in whichever Python has it.

Standard input is a JSON object with a `rule`, lists of `objects` and `soups` as RLE or apgcodes,
and a list of `hashsoups` as symmetry and seed. The answers go to the file named by the first
argument, since lifelib prints as it compiles.
"""

import json
import sys
from collections import Counter

import lifelib
from lifelib.pythlib.pattern import Pattern

LATE = 3000
# A multiple of the period of everything that small random soups commonly leave.
PERIOD = 120


def describe(pattern):
    return [pattern.period, pattern.displacement, pattern.apgcode]


def lifespan(soup):
    populations = []
    for _ in range(LATE):
        populations.append(soup.population)
        soup = soup[1]
    last = len(populations) - PERIOD
    changes = [n for n in range(last) if populations[n] != populations[n + PERIOD]]
    return changes[-1] + 1 if changes else 0


def repeats(pattern):
    return pattern[PERIOD].centre() == pattern.centre()


def census(soup):
    """lifelib's Python has no census, so this splits ash by where it ever has cells."""
    ash = soup[LATE]
    envelope = ash
    for n in range(1, 30):
        envelope = envelope | ash[n]
    counts = Counter()
    for group in envelope.components(halo="5o$5o$5o$5o$5o!"):
        pieces = [piece & ash for piece in group.components()]
        if not all(repeats(piece) for piece in pieces):
            pieces = [group & ash]
        counts.update(piece.apgcode for piece in pieces)
    return counts


def hashsoup(symmetry, seed):
    # Past the check of the rule's symmetries, so that no hexagonal rule need be compiled.
    pointer = tree.lifelib("Hashsoup", tree.ptr, request["rule"], symmetry, seed)
    return Pattern(tree.session, pointer, tree).coords().tolist()


request = json.load(sys.stdin)
layers = None if request["rule"].startswith("g") else 1
tree = lifelib.load_rules(request["rule"]).lifetree(memory=500, n_layers=layers)
answers = {
    "objects": [describe(tree.pattern(text)) for text in request["objects"]],
    "soups": [[lifespan(soup), census(soup)] for soup in map(tree.pattern, request["soups"])],
    "hashsoups": [hashsoup(symmetry, seed) for symmetry, seed in request["hashsoups"]],
}
with open(sys.argv[1], "w") as file:
    json.dump(answers, file)
