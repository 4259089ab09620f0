import pytest

from tests.support.pages import FORMATS, content

MATHML = "<msup><mn>10</mn><mn>3</mn></msup><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac>"
TEX = r"a_1 * \{b\}"
ANNOTATED = f'<semantics><mi>a</mi><annotation encoding="application/x-tex">{TEX}</annotation></semantics>'
WRAPPED = rf"{{\displaystyle {TEX}}}"


def said(body, format_, *filters):
    result = content(body, format_, *filters)
    texts = [text for texts in result.values() for text in texts] if format_ == "tags_json" else [result]
    return " ".join(" ".join(texts).split())


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize(
    "markup",
    [
        f"<math>{ANNOTATED}</math>",
        f'<math alttext="{TEX}"><mi>a</mi></math>',
        f"<span class=katex><span class=katex-mathml><math>{ANNOTATED}</math></span><span class=katex-html>a1</span></span>",
        f'<span class=mwe-math-element><span style="display: none"><math alttext="{WRAPPED}"></math></span><img src=f.svg alt="{WRAPPED}"></span>',
        f'<span class=MathJax_Preview>a</span><span class=MathJax>a1<math><mi>a</mi></math></span><script type="math/tex">{TEX}</script>',
        rf'<span class="math notranslate nohighlight">\({TEX}\)</span>',
        f"<span class=math-container>${TEX}$</span>",
        f'<img class=math src=f.png alt="{TEX}">',
        rf"<script src=/mathjax.js></script>\({TEX}\)",
    ],
)
def test_a_formula_is_there_once_as_tex(format_, markup):
    assert said(f"<p>So {markup} holds.", format_) == f"So ${TEX}$ holds."


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize(
    "markup",
    [
        f"<math display=block>{ANNOTATED}</math>",
        f"<span class=katex-display><span class=katex><math>{ANNOTATED}</math>a1</span></span>",
        f'<script type="math/tex; mode=display">% <![CDATA[\n{TEX} %]]></script>',
        f"<div class=math>\n\\[% a comment\n{TEX}\\]</div>",
        f'<div class=math><p><img src=f.png alt="{TEX}"></p></div>',
    ],
)
def test_a_displayed_formula_has_two_dollar_signs(format_, markup):
    assert said(markup, format_) == f"$${TEX}$$"


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        (MATHML, r"10^{3}+\frac{1}{2}"),
        ("<mi>π</mi><mi>r</mi><mo>&#x2062;</mo><mi>sin</mi><mi>x</mi><mo>%</mo>", r"\pi r\sin x\%"),
        (
            "<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><msqrt><mi>x</mi></msqrt>",
            r"\sum_{i}^{n}\sqrt{x}",
        ),
        ("<mover><mi>x</mi><mo>^</mo></mover><mroot><mi>y</mi><mn>3</mn></mroot>", r"\hat{x}\sqrt[3]{y}"),
        ("<mfenced><mn>1</mn><mn>2</mn></mfenced><mtext>if a</mtext>", r"(1,2)\text{if a}"),
        (
            "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable>",
            r"\begin{matrix}1 & 2\end{matrix}",
        ),
        ("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>", "{}^{14}{C}"),
        ("<mfrac><mn>1</mn></mfrac>x", "1x"),
        ("<mn>1</mn><mn>2</mn>", r"1\,2"),
    ],
)
def test_mathml_without_its_source_is_converted(mathml, tex):
    assert (
        content(f"<mjx-container><mjx-math>x</mjx-math><math>{mathml}</math></mjx-container>") == f"${tex}$"
    )


@pytest.mark.parametrize("format_", FORMATS)
def test_prices_and_code_are_not_formulas(format_):
    page = r"<script src=/katex.js></script><p>From $5 to $10, or $5-$7.<pre>\(a\)</pre><div class=math>Algebra</div>"
    assert said(page, format_) == said(page.replace("katex", "app").replace("=math", "=a"), format_)


@pytest.mark.parametrize("format_", FORMATS)
def test_a_formula_cannot_bring_markup_in(format_):
    page = '<script type="math/tex"><img src=x> [a](b)</script>'
    assert said(page, format_) == "$< img src=x> [a] (b)$"


def test_tag_filters_can_name_formulas():
    page = f"<p>So <math>{MATHML}</math>"
    assert content(page, "text", ["math"]) == r"$10^{3}+\frac{1}{2}$"
    assert content(page, "text", [], ["math"]) == "So"


def test_a_formula_inside_another_is_not_written_again():
    assert content("<math><mi>a</mi><script type=math/tex>a</script></math>").count("$") == 2
