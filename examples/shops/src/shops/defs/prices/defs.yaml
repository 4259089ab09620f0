type: webscraper_node.dagster.WebScraper
attributes:
  name: north
  extends: shop.base.yaml
  source: {urls: ["http://127.0.0.1:8765/shops/north.html"]}
  output:
    fields: {shop: {value: north}}
---
type: webscraper_node.dagster.WebScraper
attributes:
  name: south
  extends: shop.base.yaml
  source: {urls: ["http://127.0.0.1:8765/shops/south.html"]}
  output:
    fields: {shop: {value: south}}
---
type: webscraper_node.dagster.WebScraper
attributes:
  name: west
  extends: shop.base.yaml
  source: {urls: ["http://127.0.0.1:8765/shops/west.html"]}
  output:
    rows: article
    fields: {shop: {value: west}}
