name: table
source: {urls: ["${SITE}/lots.csv"]}
output: {format: table}
incremental: true
destination: {path: "${plain:STORE}/table"}
