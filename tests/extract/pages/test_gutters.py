import pytest
import turbohtml

from tests.support.pages import ENGINES, FORMATS, content, words

CODE = "if a:\n  b = 2"


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize(
    "markup",
    [
        f"<table><tr><td><pre>1\n2</pre><td><pre>{CODE}</pre></table>",
        f"<pre><code><table><tr><td class=rouge-gutter><pre>1\n2\n</pre><td><pre>{CODE}\n</pre></table></code></pre>",
        "<table><tr><td class=gutter><div>1</div><div>2</div><td class=code><div><code>if a:</code></div><div>&nbsp;&nbsp;b = 2</div></table>",
        "<table class=highlight><tr><td class=blob-num data-line-number=1><td>if a:<tr><td class=blob-num><td>  b = 2</table>",
        "<pre><table><tr><td>1<td>if a:<tr><td>2<td>  b = 2</table></pre>",
        "<pre><span class=linenos> 9</span>if a:\n<span class=linenos>10</span>  b = <span class=mi>2</span></pre>",
        '<pre><span><span style="user-select:none">1</span>if a:\n</span><span><span style="user-select:none">2</span>  b = 2</span></pre>',
        "<pre><span class=x>1</span>if a:\n<span class=x>2</span>  b = 2</pre>",
        f"<div><div><span>1</span><span>2</span></div><pre>{CODE}</pre></div>",
        f"<div><pre class=line-numbers>1\n2</pre><div><pre>{CODE}</pre></div></div>",
        f"<div><pre>{CODE}</pre><div class=line-numbers-wrapper><span>1</span><br><span>2</span></div></div>",
        f"<pre><code>{CODE}</code><ul class=pre-numbering><li>1<li>2</ul></pre>",
        "<div class=fragment><div class=line><span class=lineno> 1</span>if a:</div>\n<div class=line><span class=lineno> 2</span>  b = 2</div></div>",
    ],
)
def test_code_with_line_numbers_is_one_block_without_them(format_, markup):
    expected = {"text": CODE, "tags_json": {"pre": [CODE]}} | dict.fromkeys(ENGINES, f"```\n{CODE}\n```")
    assert content(markup, format_) == expected[format_]


@pytest.mark.parametrize(
    "markup",
    [
        "<div><pre>for n in 1 2; do\necho $n; done</pre> <pre>1\n2</pre></div>",
        "<div><pre>1\n2</pre> <p>comes from</p> <pre>a\nb</pre></div>",
        "<pre><span class=mi>1</span> tea\n<span class=mi>2</span> milk</pre>",
        "<pre class=line-numbers><code class=line-numbers>1\n2</code></pre>",
        "<table><tr><td>1 <td><code>ls</code> <tr><td>2 <td><code>cd</code></table>",
        "<table><tr><td class=row-number>1 <td>Ada <tr><td class=row-number>2 <td>Bo</table>",
        "<div><span class=step aria-hidden=true>2</span> <pre>make</pre></div>",
    ],
)
def test_numbers_that_are_content_stay(markup):
    assert words(markup, "text") == turbohtml.parse(markup).text.split()
