from clv_assets.models.beta_geo import BetaGeoFamily


class ModifiedBetaGeoNBD(BetaGeoFamily):
    """MBG/NBD (Batislam, Denizel and Filiztekin, 2007): BG/NBD with a chance of dropout after the first purchase."""

    name = "mbg_nbd"
    drops_out_at_first = True
