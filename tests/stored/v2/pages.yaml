name: pages
source: {urls: ["${SITE}/shipping.txt", "${SITE}/products/spring-sencha.html"]}
output: {format: markdown, include_tags: h1}
incremental: true
destination: {path: "${plain:STORE}/pages"}
