"""Presentation MathML as TeX, for formulas that do not carry their source."""

import re
import unicodedata
from collections.abc import Iterable

from turbohtml import Element, Text


def _commands(pairs: str) -> dict[str, str]:
    return {pair[0]: f"\\{pair[1:]}" for pair in pairs.split()}


_GREEK = {
    letter: "\\" + (str.title if letter.isupper() else str.lower)(name.replace("LAMDA", "LAMBDA"))
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in unicodedata.name(letter).split()[-1:]
}
_SYMBOLS = {
    **_GREEK,
    **_commands(
        "×times ÷div ±pm ∓mp ⋅cdot ·cdot ∘circ ≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ∝propto ≪ll ≫gg ∞infty ∂partial "
        "∇nabla ∑sum ∏prod ∫int ∬iint ∮oint ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq ∪cup ∩cap ∅emptyset "
        "∀forall ∃exists ¬neg ∧wedge ∨vee →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇔Leftrightarrow ↦mapsto "
        "…ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⊗otimes ⊕oplus ⊥perp ℏhbar "
        "ℓell ′prime ‖| \\backslash {{ }} %% $$ ## && __"
    ),
    **{"−": "-", "∗": "*"},
    **dict.fromkeys("\u2061\u2062\u2063\u2064", ""),  # invisible operators
}
_ACCENTS = _commands(
    "^hat ˆhat ~tilde ˜tilde ¯overline ‾overline ―overline →vec \u20d7vec ˙dot ¨ddot ⏞overbrace"
)
_UNDER_ACCENTS = _commands("_underline ¯underline ―underline ⏟underbrace")
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_FUNCTIONS = re.compile(
    r"(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan)h|cot|sec|csc|log|ln|exp|lim|min|max|det|gcd"
)
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_TAKES_LIMITS = re.compile(r"\\(?:sum|prod|i?int|oint|lim|min|max|(?:over|under)brace\{.*)")
_ONE_TERM = re.compile(r"[\w.]+|\\[a-zA-Z]+|.")
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none")


def tex_of(element: Element) -> str:
    """An element that is unknown, or has the wrong number of children, gives those in a row."""
    tag = _name_of(element)
    if tag in _UNSEEN:
        return ""
    children = [child for child in element if type(child) is Element]
    if not children or tag in ("mtext", "ms"):
        return _token(element, tag)
    parts = list(map(tex_of, children))
    match tag, parts:
        case "mfrac", [above, below]:
            has_line = not re.fullmatch(r"0[a-z]*", element.attr("linethickness") or "")
            return rf"\frac{{{above}}}{{{below}}}" if has_line else rf"{{{above} \atop {below}}}"
        case "msqrt", _:
            return rf"\sqrt{{{_row(parts)}}}"
        case "mroot", [base, index]:
            return rf"\sqrt[{index}]{{{base}}}"
        case "mover", [base, _] if accent := _ACCENTS.get(children[1].text.strip()):
            return f"{accent}{{{base}}}"
        case "munder", [base, _] if accent := _UNDER_ACCENTS.get(children[1].text.strip()):
            return f"{accent}{{{base}}}"
        case "mover" | "munder", [base, script] if not _TAKES_LIMITS.fullmatch(base):
            return rf"\{tag[1:]}set{{{script}}}{{{base}}}"
        case _, [base, *scripts] if len(scripts) == len(marks := _SCRIPTS.get(tag, "")) > 0:
            return (base if _ONE_TERM.fullmatch(base) else f"{{{base}}}") + _scripts(marks, scripts)
        case "mmultiscripts", [base, *scripts]:
            at = next(
                (at for at, each in enumerate(children[1:]) if _name_of(each) == "mprescripts"), len(scripts)
            )
            before = _scripts("_^" * len(scripts), scripts[at + 1 :])
            return f"{'{}' * bool(before)}{before}{{{base}}}{_scripts('_^' * at, scripts[:at])}"
        case "mfenced", _:
            separator = (element.attr("separators", ",") or "").strip()[:1]
            opening, closing = element.attr("open", "(") or "", element.attr("close", ")") or ""
            return _row([_symbols(opening), separator.join(parts), _symbols(closing)])
        case "mtable", _:
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr" | "mlabeledtr", _:
            return " & ".join(parts)
        case "semantics" | "maction", _:
            return parts[0]
    texts = iter(parts)
    return _row(
        _symbols(node.data) if type(node) is Text else next(texts) if type(node) is Element else ""
        for node in element
    )


def _name_of(element: Element) -> str:
    return element.tag.rpartition(":")[2]  # journals write mml:mi


def _token(element: Element, tag: str) -> str:
    text = element.text
    if tag == "mspace":
        return r"\ "
    if tag in ("mtext", "ms") and text:
        return r"\text{" + re.sub(r"[{}%$#&_]", r"\\\g<0>", text) + "}"
    if _FUNCTIONS.fullmatch(text := text.strip()):
        return f"\\{text}"
    font = _FONTS.get(element.attr("mathvariant") or "", "mathrm" if len(text) > 1 and text.isalpha() else "")
    return f"\\{font}{{{_symbols(text)}}}" if font else _symbols(text)


def _symbols(text: str) -> str:
    return _row(_SYMBOLS.get(each, each) for each in re.findall(r"\d+|.", text.strip()))


def _scripts(marks: str, scripts: list[str]) -> str:
    return "".join(f"{mark}{{{script}}}" for mark, script in zip(marks, scripts, strict=False) if script)


def _row(parts: Iterable[str]) -> str:
    """A space ends a command before a letter, and keeps two numbers apart."""
    row = re.sub(r"(\\[a-zA-Z]+)\0(?=[^\W\d_])", r"\1 ", "\0".join(filter(None, parts)))
    return re.sub(r"(?<=\d)\0(?=\d)", r"\\,", row).replace("\0", "")
