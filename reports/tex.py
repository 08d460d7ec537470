"""Whether a formula is sure to compile with amsmath and amssymb.

The grammar is a part of TeX's mathematics, so it may turn down a formula that would compile.
"""

import re
from functools import cache

from lark import Lark, LarkError

LONGEST = 4000
DEEPEST = 40  # TeX allows 255 groups within groups, and a command may open several.

_SYMBOLS = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu
    nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta
    Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell aleph imath jmath Re Im infty partial nabla
    emptyset varnothing forall exists nexists neg lnot top bot prime triangle square dagger pm mp
    times div cdot ast star circ bullet cap cup vee wedge lor land setminus oplus otimes odot le leq
    ge geq leqslant geqslant nleq ngeq ll gg lesssim gtrsim lessapprox gtrapprox prec succ preceq
    succeq sim simeq approx asymp equiv propto triangleq in ni subset supset subseteq supseteq
    subsetneq mid nmid parallel perp to gets leftarrow rightarrow leftrightarrow Leftarrow
    Rightarrow Leftrightarrow uparrow downarrow nearrow searrow
"""
_OPERATORS = """
    sum prod int iint iiint oint bigcup bigcap bigvee bigwedge bigoplus bigotimes arccos arcsin
    arctan arg cos cosh cot coth csc deg det dim exp gcd inf ker lg lim liminf limsup ln log max min
    Pr sec sin sinh sup tan tanh
"""
# Unlike symbols, these need braces to be a script.
_COMPOUNDS = """
    ldots cdots vdots ddots ne neq notin surd cong doteq mapsto hbar angle longrightarrow
    Longrightarrow Longleftarrow Longleftrightarrow
"""
# These can bear no script.
_SPACES = "quad qquad dots implies iff impliedby colon bmod not displaystyle textstyle scriptstyle"
_FENCES = """
    langle rangle lfloor rfloor lceil rceil lvert rvert lVert rVert vert Vert lbrace rbrace
    backslash
"""
_SIZES = "big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr"
_UNARY = """
    hat widehat tilde widetilde bar overline underline vec dot ddot check breve boldsymbol mathrel
    mathbin underbrace overbrace pmod
"""
_ALPHABETS = "mathrm mathit mathbf mathsf mathtt mathcal mathbb mathfrak"
_BINARY = "frac tfrac dfrac binom tbinom dbinom overset underset stackrel"
_TEXTS = "text textrm textit textbf texttt mbox"


def _commands(names: str) -> str:
    return rf"/\\({'|'.join(names.split())})(?![a-zA-Z])/"


_GRAMMAR = rf"""
start: row
row: scripts? (base scripts? | SPACE)*
scripts: raised lowered? | lowered raised?
raised: "^" argument | PRIMES ("^" argument)?
lowered: "_" argument
argument: CHARACTER | SYMBOL | group | ALPHABET simple
group: "{{" row "}}"
base: CHARACTER | SYMBOL | COMPOUND | FENCE | group | SIZED
    | (OPERATOR | NAME group) LIMITS?
    | (UNARY | ALPHABET) simple | BINARY simple simple | ROOT simple
    | TEXT
    | LEFT row (MIDDLE row)* RIGHT
    | STACK "{{" row (BREAK row)* "}}"
    | "\\begin{{cases}}" pair (BREAK pair)* "\\end{{cases}}"
    | /\\begin\{{aligned\}}(?! *\[)/ pair (BREAK pair)* "\\end{{aligned}}"
    | "\\begin{{matrix}}" cells (BREAK cells)* "\\end{{matrix}}"
    | "\\begin{{pmatrix}}" cells (BREAK cells)* "\\end{{pmatrix}}"
    | "\\begin{{bmatrix}}" cells (BREAK cells)* "\\end{{bmatrix}}"
simple: CHARACTER | SYMBOL | group
pair: row ("&" row)?
cells: row ("&" row)~0..9
CHARACTER: /[a-zA-Z0-9+\-=*,;:!?@.<>\/]/
PRIMES: /'+/
BREAK: /\\\\(?! *[\[*])/
FENCE: {_commands(_FENCES)} | /\\[{{}}|]|[()\[\]|]/
DELIMITER: " "* (FENCE | /[.<>\/]/)
COMPOUND: {_commands(_COMPOUNDS)} | /\\[%#&_$]/
SPACE: {_commands(_SPACES)} | /\\[,;:! ]|~/
TEXT: {_commands(_TEXTS)} / *\{{([^\\{{}}$&#^_%]|\\[ ,%#&_$])*\}}/
SYMBOL: {_commands(_SYMBOLS)}
OPERATOR: {_commands(_OPERATORS)}
UNARY: {_commands(_UNARY)}
ALPHABET: {_commands(_ALPHABETS)}
BINARY: {_commands(_BINARY)}
SIZED: {_commands(_SIZES)} DELIMITER
NAME: {_commands("operatorname")} "*"?
LIMITS: {_commands("limits nolimits")}
ROOT: {_commands("sqrt")} / *\[[a-zA-Z0-9+\-\/ ]+\]/?
STACK: {_commands("substack")}
LEFT: {_commands("left")} DELIMITER
MIDDLE: {_commands("middle")} DELIMITER
RIGHT: {_commands("right")} DELIMITER
%ignore " "
"""


@cache
def compiles(tex: str) -> bool:
    r"""For one line of ASCII.

    >>> compiles(r"\frac{a}{b}^2"), compiles(r"\frac{a}"), compiles("x^2^3"), compiles(r"\mine")
    (True, False, False, False)
    """
    depth = deepest = 0
    for mark in re.findall(r"\\[a-zA-Z]+|\\.|[{}]", tex):
        depth += (mark in ("{", r"\left", r"\begin")) - (mark in ("}", r"\right", r"\end"))
        deepest = max(deepest, depth)
    if len(tex) > LONGEST or deepest > DEEPEST:
        return False
    try:
        _parser().parse(tex)
    except LarkError:
        return False
    return True


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")
