"""Odds that never hold anything up: limited in their work, cached, and worked out in another process."""

from station.odds.desk import OddsDesk
from station.odds.limit import odds_within_limit

__all__ = ["OddsDesk", "odds_within_limit"]
