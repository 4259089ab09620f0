"""From a PDF's printed lines to HTML: paragraphs, headings, lists and code."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from webscraper_node.extract.pages.document import as_html, page_mark
from webscraper_node.extract.pages.pdf.columns import in_columns
from webscraper_node.extract.pages.pdf.printed import JOINING_HYPHENS, Line, Style
from webscraper_node.extract.pages.pdf.running import without_running_lines
from webscraper_node.text.decoding import join_surrogates

_BULLET = re.compile("[•◦▪▫■‣●○∙\uf0a7\uf0b7\uf0d8]\\s*(?=\\S)")
_ITEM = re.compile(r"(?:[-–*]|\(?(?:\d{1,3}|[a-z])[.)]|\[\w{1,8}\]) ")
_SENTENCE_END = re.compile(r"[.!?:。！？؟][\"'”’)\]]*\d{0,2}$")
_LEADER = re.compile(r"\. ?(?:\. ?){4}")  # a pattern that starts with a plain character is found sooner
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)*\.? ")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # Thai, Chinese, Japanese
_COMPOUND = re.compile(r"\b\w+-\w+")
_LARGER = 1.12
_MAX_HEADING, _MAX_BOLD_HEADING = 200, 90
_MAX_ASIDES = 12  # footnotes and footers between the two parts of a paragraph


@dataclass
class _Block:
    lines: list[Line]
    is_code: bool

    @property
    def style(self) -> Style:
        return self.lines[0].style


def html_of(pages: list[list[Line]]) -> str:
    styles: Counter[Style] = Counter()
    for number, page in enumerate(pages, 1):
        page[:] = in_columns(page)
        for line in page:
            line.page, line.text = number, line.text if line.text.isascii() else join_surrogates(line.text)
            if line.text.endswith(JOINING_HYPHENS):
                line.text = line.text[:-1] + "-"
            styles[line.style] += len(line.text)
    # A manual may have more code than prose, and a typed letter has no code.
    prose = Counter({style: count for style, count in styles.items() if not style.is_fixed_width})
    body = (prose if 10 * prose.total() > styles.total() else styles).most_common(1)[0][0]
    for line in (line for page in pages for line in page if line.is_entry):
        line.style = body
    return _Layout(without_running_lines(pages, body.size), body).html()


class _Layout:
    def __init__(self, lines: list[Line], body: Style) -> None:
        self._lines, self._body = lines, body
        self._compounds = {
            word for line in lines if "-" in line.text for word in _COMPOUND.findall(line.text)
        }
        steps = Counter(
            round((above.y - below.y) / body.size, 1)
            for above, below in pairwise(lines)
            if above.style == below.style == body and _wraps(above, below) and not _ends_sentence(above)
        )
        self._leading = next((step for step, _ in steps.most_common() if 0.9 < step < 2.6), 1.3)

    def html(self) -> str:
        blocks = self._blocks()
        ranks = [self._heading_rank(block) for block in blocks]
        levels = {rank: min(level, 6) for level, rank in enumerate(sorted(set(filter(None, ranks))), 1)}
        elements = [
            self._element(b, levels[rank] if rank else 0) for b, rank in zip(blocks, ranks, strict=True)
        ]
        runs = groupby(elements, lambda element: element.startswith("<li>"))
        return "".join(f"<ul>{''.join(run)}</ul>" if is_list else "".join(run) for is_list, run in runs)

    def _blocks(self) -> list[_Block]:
        blocks: list[_Block] = []
        block = None
        for line in self._lines:
            is_code = line.style.is_fixed_width and not self._body.is_fixed_width
            if not (block and self._follows(block, line, is_code)):
                block = None if is_code else self._interrupted(blocks, line)
            if not block:
                blocks.append(block := _Block([], is_code))
            block.lines.append(line)
        return blocks

    def _follows(self, block: _Block, line: Line, is_code: bool) -> bool:
        """Whether it is the block's next line in the same column."""
        last = block.lines[-1]
        step = (last.y - line.y) / line.style.size
        if last.page != line.page or step < -0.7 or last.is_running != line.is_running:
            return False
        if block.is_code:
            return is_code and step < 2.2 * self._leading
        is_large = line.style.size > _LARGER * self._body.size
        if step > max(self._leading + 0.17, 1.6 * is_large) or _BULLET.match(line.text):
            return False
        runs_on = _wraps(last, line) and not _ends_sentence(last)
        if not _is_same_size(last, line) or is_code or last.style.is_bold != line.style.is_bold:
            return runs_on and not is_large and abs(last.style.size / line.style.size - 1) < 0.12
        if line.is_row or last.is_row:
            return not (is_large or line.style.is_bold) or not _SECTION_NUMBER.match(line.text)
        is_indented = line.left - last.left > 0.7 * line.style.size and not _starts_item(last)
        starts_anew = is_indented or _starts_item(line) or not _wraps(last, line)
        return not (
            starts_anew and (_ends_sentence(last) or (_BULLET.match(block.lines[0].text) and not is_indented))
        )

    def _interrupted(self, blocks: list[_Block], line: Line) -> _Block | None:
        """The paragraph that the end of a column or a page has cut off before this line."""
        if line.is_running or line.is_row or _starts_item(line):
            return None
        for block in blocks[: -_MAX_ASIDES - 1 : -1]:
            last = block.lines[-1]
            if last.is_running or last.style.size < 0.95 * line.style.size:
                continue
            has_moved = line.page == last.page + 1 or (
                line.page == last.page and line.y > last.y and line.left > last.right
            )
            is_open = not (block.is_code or _ends_sentence(last)) and _wraps(last, line)
            is_alike = _is_same_size(last, line) and last.style.is_bold == line.style.is_bold
            is_prose = line.style.size < _LARGER * self._body.size and (
                len(block.lines) > 1 or not line.text[0].isupper()
            )
            return block if has_moved and is_open and is_alike and is_prose else None
        return None

    def _heading_rank(self, block: _Block) -> tuple[int, int] | None:
        """Larger type comes first, and then the fewer parts a section's number has."""
        text = " ".join(line.text for line in block.lines)
        size, is_bold, _ = block.style
        number = _SECTION_NUMBER.match(text)
        if block.is_code or block.lines[0].is_running or len(block.lines) > 3 or len(text) > _MAX_HEADING:
            return None
        if sum(map(str.isalpha, text)) < 2 or _LEADER.search(text) or _BULLET.match(text):
            return None
        if block.lines[0].is_row and not (block.lines[0].halves and len(block.lines[0].halves[0].text) < 12):
            return None
        stands_out = is_bold and not self._body.is_bold and size > 0.88 * self._body.size
        is_label = (
            len(text) <= _MAX_BOLD_HEADING and not text.endswith((".", ",", ";")) and not text[0].islower()
        )
        if size > _LARGER * self._body.size or (
            stands_out and is_label and all(e.style.is_bold for e in block.lines)
        ):
            return -round(size), number[0].rstrip(". ").count(
                "."
            ) if number and size < _LARGER * self._body.size else 0
        return None

    def _element(self, block: _Block, level: int) -> str:
        lines = block.lines
        if block.is_code:
            return f"<pre>{as_html(''.join(self._code(lines)))}{page_mark(lines[0].page)}</pre>"
        tag = f"h{level}" if level else "p"
        if bullet := _BULLET.match(lines[0].text):
            tag, lines[0].text = "li", lines[0].text[bullet.end() :]
        parts = []
        for line, below in pairwise(lines):
            text, seam = self._joined(line, below)
            is_broken = seam == " " and not level and not _wraps(line, below)
            mark = page_mark(line.page) if is_broken or line.page != below.page else ""
            parts += [_with_breaks(text), mark, "<br>" if is_broken else seam]
        return f"<{tag}>{''.join(parts)}{_with_breaks(lines[-1].text)}{page_mark(lines[-1].page)}</{tag}>"

    def _joined(self, line: Line, below: Line) -> tuple[str, str]:
        """The line's text, and what comes between it and the next. A hyphen stays if the file has that compound."""
        text = line.text
        if text.endswith(("-", "\xad")) and text[-2:-1].isalpha():
            start, end = re.split(r"\W", text[-60:-1])[-1], re.split(r"\W", below.text, maxsplit=1)[0]
            is_one_word = below.text[0].islower() or (start.isupper() and end.isupper())
            return text[:-1] if is_one_word and f"{start}-{end}" not in self._compounds else text, ""
        is_unspaced = _UNSPACED.match(text[-1]) and _UNSPACED.match(below.text) and _wraps(line, below)
        return text, "" if is_unspaced else " "

    def _code(self, lines: list[Line]) -> Iterator[str]:
        left, y = min(line.left for line in lines), None
        for line in lines:
            if y is not None:
                yield "\n\n" if y - line.y > 1.6 * self._leading * line.style.size else "\n"
            width = (line.right - line.left) / len(line.text) if not line.is_row else 0
            yield " " * min(80, round((line.left - left) / max(width, line.style.size / 2))) + line.text
            y = line.y


def _with_breaks(text: str) -> str:
    """The value of a form may have several lines."""
    return as_html(text).replace("\n", "<br>")


def _wraps(line: Line, below: Line) -> bool:
    """Whether the line ends only because the next word did not fit."""
    width = line.right - line.left
    if (
        (line.is_row and not (line.halves and _starts_item(line)))
        or below.is_row
        or _LEADER.search(line.text)
    ):
        return False
    if line.text[-1].isdigit() and below.text[-1].isdigit() and not below.text[0].islower():
        return False  # rows of a table whose columns stand close
    if _starts_item(below) and (_starts_item(line) or not line.text[-1].isalpha()):
        return False
    word = 1 if _UNSPACED.match(below.text) else len(below.text.partition(" ")[0])
    is_full = line.margin - line.right < 1.3 * (word + 2) * width / len(line.text)
    return is_full and width > (7 if below.text[0].islower() else 14) * line.style.size


def _starts_item(line: Line) -> bool:
    return bool(_BULLET.match(line.text) or _ITEM.match(line.text))


def _ends_sentence(line: Line) -> bool:
    return bool(_SENTENCE_END.search(line.text[-8:]))


def _is_same_size(one: Line, other: Line) -> bool:
    return abs(one.style.size / other.style.size - 1) < 0.06
