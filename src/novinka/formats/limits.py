"""Limits on size, each well above real use. Those on single fields are in `novinka.model`."""

MAX_ROW = 32_000_000  # characters in one line, table row, text file or page
MAX_DOCUMENT = 256_000_000  # bytes in a JSON document, which is held whole
MAX_INFLATION = 500  # news packs about 3 to 1 and click logs 10 to 1; gzip can reach 1,000
FREE_INFLATION = 16_000_000  # bytes that may unpack at any ratio
MAX_ROWS_ABOVE_HEADER = 100
MAX_ROWS_SAMPLED = 1_000  # JSON has no header: a needed column must appear this early
MAX_FEED = 32_000_000  # bytes in a feed, an OPML file or a fetched page, once unpacked
MAX_ITEMS = 10_000  # in one feed
MAX_MARKUP = 2_000_000  # tags and entities in one feed
FEED_SECONDS, FEED_SECONDS_PER_MB = 20, 5  # to parse one. Thousands of categories or attributes take quadratic time
MAX_HTML_TAGS = 20_000  # opening tags in one article
MAX_HTML_DEPTH = 2_000  # elements open at once
