name: rendered_stock
notes: A table that a script fills in, two rows at a time. Needs Chromium.
source:
  method: urls
  urls: [http://127.0.0.1:8765/stock/]
output:
  format: table
browser:
  render: auto
  click: "#more"
destination:
  path: ../output/rendered_stock
  format: csv
