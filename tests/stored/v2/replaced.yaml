name: replaced
source: {urls: ["${SITE}/north.json"]}
output: {format: json}
destination: {path: "${plain:STORE}/replaced", table: {connection: warehouse, name: prices}}
