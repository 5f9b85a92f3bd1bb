from clv_assets.models.beta_geo import BetaGeoFamily


class BetaGeoNBD(BetaGeoFamily):
    """BG/NBD (Fader, Hardie and Lee, 2005): purchases at random times, and a chance of dropout after each repeat.

    A customer who has bought once has had no chance to drop out, so their P(alive) is always 1.
    """

    name = "bg_nbd"
    drops_out_at_first = False
