"""Odds that never hold anything up: limited in their work, cached, and worked out in another process."""

from station.odds.desk import OddsDesk

__all__ = ["OddsDesk"]
