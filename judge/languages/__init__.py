"""Languages as data, their toolchains, and cached builds."""
