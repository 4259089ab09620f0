name: rows
source: {urls: ["${SITE}/guides/temperature-and-time.html"]}
output: {format: table, criteria: columnname=Minutes}
columns: {minutes: {from: Minutes, type: float}}
destination: {path: "${plain:STORE}/rows", format: jsonl, mode: append}
