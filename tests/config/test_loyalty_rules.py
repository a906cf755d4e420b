from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.agents.support.loyalty import quote

totals = st.decimals(Decimal("0.01"), Decimal(1_000_000), places=2) | st.decimals(Decimal("0.01"), 200, places=2)
tiers = st.sampled_from(["Silver", "Gold", "Platinum"])
balances = st.integers(0, 20_000) | st.integers(0, 10**9)


def cents(amount):
    return int(str(amount).replace(".", ""))


def test_gold_with_4250_points_on_150_dollars():
    assert quote("150", "Gold", 4250) == {
        "tier": "Gold",
        "orderTotal": "150.00",
        "pointsBalance": 4250,
        "pointsRedeemed": 4000,
        "pointsDiscount": "40.00",
        "tierDiscountPercent": 10,
        "tierDiscount": "11.00",
        "total": "99.00",
        "pointsEarned": 99,
        "pointsAfter": 349,
    }


@pytest.mark.parametrize(("total", "redeemed"), [("9.99", 0), ("10.00", 500), ("19.99", 500), ("20.00", 1000)])
def test_points_pay_for_half_the_order_at_most(total, redeemed):
    assert quote(total, "Silver", 5000)["pointsRedeemed"] == redeemed


def test_half_a_cent_of_discount_rounds_up():
    assert quote("0.25", "Gold", 0)["tierDiscount"] == "0.03"


@given(totals, tiers, balances)
def test_as_many_whole_blocks_as_fit_are_redeemed(total, tier, points):
    redeemed = quote(str(total), tier, points)["pointsRedeemed"]
    assert redeemed % 500 == 0
    assert 0 <= redeemed <= points
    assert 2 * redeemed <= total * 100
    assert redeemed + 500 > points or 2 * (redeemed + 500) > total * 100


@given(totals, tiers, balances)
def test_the_figures_agree_with_whole_cent_arithmetic(total, tier, points):
    quoted = quote(str(total), tier, points)
    left = int(total * 100) - quoted["pointsRedeemed"]
    discount = (left * {"Silver": 0, "Gold": 10, "Platinum": 15}[tier] + 50) // 100
    assert cents(quoted["pointsDiscount"]) == quoted["pointsRedeemed"]
    assert cents(quoted["tierDiscount"]) == discount
    assert cents(quoted["total"]) == left - discount > 0
    assert quoted["pointsAfter"] == points - quoted["pointsRedeemed"] + (left - discount) // 100


@given(totals, balances, st.integers(0, 5000))
def test_more_points_or_a_higher_tier_never_costs_more(total, points, more):
    def paid(tier, balance):
        return Decimal(quote(str(total), tier, balance)["total"])

    assert paid("Platinum", points) <= paid("Gold", points) <= paid("Silver", points)
    assert paid("Gold", points + more) <= paid("Gold", points)
