warehouse: {type: sql, url: "sqlite:///warehouse.sqlite"}
