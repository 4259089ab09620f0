"""CSS and XPath selectors, told apart and checked."""


def is_xpath(selector: str) -> bool:
    return selector.startswith(("/", "./", "../", "(", "@")) or selector == "."


def check_css(selector: str) -> str:
    import turbohtml

    try:
        turbohtml.parse("").select(selector)
    except ValueError as error:
        raise ValueError(f"{selector!r} is not a tag name or a CSS selector ({error})") from None
    return selector


def check_xpath(expression: str) -> str:
    import turbohtml

    try:
        turbohtml.parse("").xpath(expression)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{expression!r} is not an XPath expression ({error})") from None
    return expression


def check_selector(selector: str) -> str:
    return check_xpath(selector) if is_xpath(selector) else check_css(selector)
