output:
  format: fields
  rows: .product
  fields:
    name: h2
    price: {css: [.price ins, .price]}  # the sale price, if there is one
columns:
  price: decimal
schedule: 0 6 * * *
dagster: {group: shops, job: shops, io_manager_key: warehouse, preview: false}
