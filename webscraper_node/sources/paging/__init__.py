"""Paging: from each request of a source on to its next pages, which together are a chain.

A chain gives all its pages or none. It ends only where the site says so.
"""
