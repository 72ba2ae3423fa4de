"""The standards of the built-in Realm binding, which every repository has without any set-up."""

from functools import lru_cache

from coherence_git.sentinel.assessment import Assessment, Standard, assess

BUILT_IN_BINDING = "realm.built-in"
VOICE_SCORE = Standard(target=100, band=(80, 100), boundary=(60, None), scale=(0, 100), boundary_allowed=True)


def assess_loc_drift(baseline: int, lines: int, percent: float) -> Assessment:
    """A change of exactly `percent` is drift. Both sides are multiplied up to whole numbers, so that this is exact."""
    numerator, denominator = _ratio(percent)
    return assess(_loc_standard(numerator * baseline), (lines - baseline) * 100 * denominator)


@lru_cache(maxsize=1024)
def _loc_standard(edge: int) -> Standard:
    return Standard(target=0, band=(-edge, edge), outside_edges=("low", "high"))


def _ratio(percent: float) -> tuple[int, int]:
    if percent == int(percent):
        return int(percent), 1
    from decimal import Decimal

    return Decimal(str(percent)).as_integer_ratio()
