from lxml import html

# Unescaped, it becomes an element, or an attribute of the one that it stands in.
MARKUP = "\" typed=\"' typed='<x-typed>"


def escapes(page):
    """The elements that the markup has made or changed."""
    changed = html.fromstring(page).xpath("//x-typed | //*[@typed]") if page.strip() else []
    return [html.tostring(element)[:200] for element in changed]
