"""The rows are made up. The headers are those of the platforms' exports."""

from datetime import date

import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import read_transactions
from clv_assets.core.settings.inputs import Transactions
from tests.inputs.outcomes import lines, reasons

SHOPIFY = """Name,Email,Financial Status,Currency,Taxes,Total,Created at,Lineitem name,Cancelled at,Refunded Amount,Id
#1,A@example.com,paid,USD,10.00,110.00,2024-01-02 23:00:00 -0500,Mug,,0.00,91
#1,A@example.com,,,,,2024-01-02 23:00:00 -0500,Tea,,,
#2,a@example.com,partially_refunded,USD,10.00,110.00,2024-02-02 10:00:00 -0500,Mug,,55.00,92
#3,b@example.com,voided,USD,0,30.00,2024-02-03 10:00:00 -0500,Mug,,0.00,93
#3,b@example.com,,,,,2024-02-03 10:00:00 -0500,Tea,,,
#4,b@example.com,refunded,USD,0,30.00,2024-02-04 10:00:00 -0500,Mug,,30.00,94
#4,b@example.com,,,,,2024-02-04 10:00:00 -0500,Tea,,,
#5,b@example.com,paid,USD,0,30.00,2024-02-05 10:00:00 -0500,Mug,2024-02-06 10:00:00 -0500,0.00,95
"""


def test_shopify_revenue_is_paid_totals_less_tax_and_refunds(read):
    reading = read(SHOPIFY)
    a = "a@example.com"
    assert lines(reading) == [(a, "2024-01-02", 0), (a, "2024-01-02", 100), (a, "2024-02-02", 50)]
    assert list(reasons(reading).values()) == ["order_voided"] * 2 + ["refunded_in_full"] * 2 + ["order_cancelled"]
    assert reading.currency == "USD"
    assert "voided 30.00 in 2 rows (not revenue)" in " ".join(reading.understood)


def test_an_order_refunded_between_two_exports_counts_once_as_refunded(read, tmp_path):
    (tmp_path / "a.csv").write_text(SHOPIFY.replace("partially_refunded", "paid").replace("55.00", "0.00"))
    (tmp_path / "b.csv").write_text(SHOPIFY)
    assert [amount for _, _, amount in lines(read(path="*.csv"))] == [0, 100, 50]


def test_stripe_uses_converted_amounts(read):
    reading = read(
        "id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Converted Amount,Converted Amount Refunded,"
        "Converted Currency,Status,Customer ID\n"
        "ch_1,2024-01-02 10:00:00,100.00,50.00,usd,true,90.00,45.00,eur,Paid,cus_A\n"
        "ch_2,2024-01-03 10:00:00,20.00,0.00,gbp,false,,,,Failed,cus_A\n"
        "ch_3,2024-01-04 10:00:00,20.00,0.00,gbp,true,24.00,0.00,eur,Paid,cus_B\n"
    )
    assert lines(reading) == [("cus_A", "2024-01-02", 45), ("cus_B", "2024-01-04", 24)]
    assert (reasons(reading), reading.currency) == ({3: "order_failed"}, "EUR")


def test_woocommerce_guests_are_told_apart_by_email(read):
    reading = read(
        "order_id,order_date,status,tax_total,order_total,customer_id,billing_email\n"
        "1,2024-01-02 10:00:00,wc-completed,2,12,0,a@example.com\n"
        "2,2024-01-03 10:00:00,processing,0,7,0,b@example.com\n"
        "3,2024-01-04 10:00:00,pending,0,7,0,b@example.com\n"
    )
    assert lines(reading) == [("a@example.com", "2024-01-02", 10), ("b@example.com", "2024-01-03", 7)]


def test_a_total_repeated_on_each_line_counts_once_and_line_values_add_up(read):
    header = "order_id,customer_id,date,sku,amount\n"
    repeated = "".join(f"{order},1,2024-01-02,{sku},{order}0\n" for order in (1, 2, 3) for sku in "ab")
    assert read(header + repeated).rows.df().amount.sum() == 60
    assert read(header + repeated + "4,1,2024-01-02,a,1\n4,1,2024-01-02,b,2\n").rows.df().amount.sum() == 123
    with pytest.raises(InputError, match="amount_per"):
        read(header + "1,1,2024-01-02,a,5\n1,1,2024-01-02,b,5\n")


def test_a_marketplaces_person_is_chosen_and_named(read):
    reading = read("customer_id,customer_unique_id,date,qty,unit price\na,p,2024-01-02,3,1.10\n")
    assert lines(reading) == [("p", "2024-01-02", 3.3)]
    assert '"customer_unique_id" was chosen as customer_id over "customer_id"' in " ".join(reading.understood)


def test_a_currency_column_with_two_currencies_is_refused(read):
    with pytest.raises(InputError, match="EUR, USD"):
        read("customer,date,amount,currency\n1,2024-01-02,5,usd\n1,2024-01-03,5,eur\n")


def test_customer_0_is_guests_only_when_it_dwarfs_the_rest(read):
    header = "customer,date,amount\n1,2024-01-02,5\n"
    assert len(read(header + "0,2024-01-02,5\n" * 2).rows) == 3
    assert len(read(header + "0,2024-01-02,5\n" * 20).rows) == 1


def test_a_log_without_amounts_has_purchases_only(read):
    assert read("cust,date,shop\n1,2024-01-02,x\n", amount=False).rows.df().amount.isna().all()


def test_equal_totals_that_are_quantity_times_price_are_line_values(read):
    text = "invoice,customer,date,qty,price,total\n1,a,2024-01-02,1,5,5\n1,a,2024-01-02,5,1,5\n2,a,2024-01-02,1,7,7\n"
    assert read(text).rows.df().amount.sum() == 17


def test_a_stripe_refund_keeps_its_date(tmp_path):
    (path := tmp_path / "payments.csv").write_text(
        "id,Created date (UTC),Amount,Amount Refunded,Refunded date (UTC),Status,Customer ID\n"
        "ch_1,2024-01-02 10:00:00,100.10,100.10,2024-03-01 09:00:00,Refunded,cus_A\n"
        "ch_2,2024-01-03 10:00:00,20.00,0.00,,Paid,cus_B\n"
    )
    reading = read_transactions(Transactions(path=str(path)), today=date(2025, 1, 1), timezone=None)
    assert lines(reading) == [
        ("cus_A", "2024-01-02", 100.1),
        ("cus_A", "2024-03-01", -100.1),
        ("cus_B", "2024-01-03", 20),
    ]
    assert reading.input_summary[["rows", "amount"]].values.tolist() == [[2, 20]]
