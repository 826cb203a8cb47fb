"""A worker after the first, which is the server's own process."""

from novinka.server.child import take_orders

GRACE = 35  # seconds: for the requests in flight, and then to close the store

if __name__ == "__main__":
    orders = take_orders(GRACE)

    from novinka.api.board import Board
    from novinka.server.answering import Worker
    from novinka.server.logs import start_logging

    start_logging()
    Worker(orders, Board.open(orders.board)).run()
