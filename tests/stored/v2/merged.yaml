name: merged
source: {urls: ["${SITE}/sencha.html?api_key=typed-key"]}
destination: {path: "${plain:STORE}/merged", table: {connection: warehouse, name: pages}, mode: merge, key: url}
