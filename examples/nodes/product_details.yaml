name: product_details
notes: The page of each product that product_list found.
source:
  urls: {node: product_list, column: link}
output:
  format: fields
  fields:
    name: h1
    price: {css: p.price, regex: '[\d.]+'}
    description: p.price + p
destination:
  path: ../output/product_details
