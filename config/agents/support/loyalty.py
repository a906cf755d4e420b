"""The loyalty programme's rules. This file is also sent to the sandbox, so it uses the standard library alone."""

from decimal import ROUND_HALF_UP, Decimal

TIER_PERCENT = {"Silver": 0, "Gold": 10, "Platinum": 15}
POINTS_PER_DOLLAR = 100
POINTS_PER_BLOCK = 500
CENT = Decimal("0.01")


def redeemable_points(order_total: Decimal, points: int) -> int:
    """Whole blocks, worth up to half the order."""
    usable = min(max(points, 0), int(order_total * POINTS_PER_DOLLAR / 2))
    return usable - usable % POINTS_PER_BLOCK


def price(order_total: Decimal, tier: str, points: int, redeemed: int) -> dict[str, str | int]:
    """The tier's discount applies to what the points leave, and each whole dollar paid earns a point."""
    points_discount = Decimal(redeemed) / POINTS_PER_DOLLAR
    left = order_total - points_discount
    tier_discount = (left * TIER_PERCENT[tier] / 100).quantize(CENT, ROUND_HALF_UP)
    total = left - tier_discount
    return {
        "tier": tier,
        "orderTotal": f"{order_total:.2f}",
        "pointsBalance": points,
        "pointsRedeemed": redeemed,
        "pointsDiscount": f"{points_discount:.2f}",
        "tierDiscountPercent": TIER_PERCENT[tier],
        "tierDiscount": f"{tier_discount:.2f}",
        "total": f"{total:.2f}",
        "pointsEarned": int(total),
        "pointsAfter": points - redeemed + int(total),
    }


def quote(order_total: str, tier: str, points: int) -> dict[str, str | int]:
    amount = Decimal(order_total)
    return price(amount, tier, points, redeemable_points(amount, points))
