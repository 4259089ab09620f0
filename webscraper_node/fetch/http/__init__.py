"""httpx on the aiohttp transport. Only this package knows either."""
