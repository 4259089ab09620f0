"""httpx, and the connections of aiohttp. Only this package knows either."""
