"""The page that a new project starts from, so that it runs before it has a URL of its own."""

SAMPLE_PAGE_NAME = "sample.html"
SAMPLE_PAGE = """\
<!doctype html>
<title>A sample page</title>
<nav>A menu that nobody wants in their data</nav>
<main>
  <h1>It works</h1>
  <p>This page is a file beside your node. Put a web address in <code>source.urls</code> to scrape a site.</p>
</main>
"""
