"""The engine side of the Hub protocol, for draughts GUIs and bots. Its entry point is `crownhead hub`."""
