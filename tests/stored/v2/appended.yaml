name: appended
source: {urls: ["${SITE}/log.json"]}
output: {format: json}
destination: {path: "${plain:STORE}/appended", table: {connection: warehouse, name: log}, mode: append}
