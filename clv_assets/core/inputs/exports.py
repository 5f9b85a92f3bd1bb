"""Which columns of an orders file are which: those of an export that we know, or else by their usual names."""

from dataclasses import dataclass, replace

from clv_assets.core.inputs import names
from clv_assets.core.inputs.columns import UNIT, Choice, candidates, choose, missing
from clv_assets.core.inputs.parts import Part, folded
from clv_assets.core.inputs.reading import Field
from clv_assets.core.settings.inputs import Transactions


@dataclass(frozen=True)
class Export:
    name: str
    signs: tuple[str, ...]  # It has one column from each of these lists.
    usual: dict[str, str]
    unpaid: tuple[str, ...] = ()  # Statuses that are not revenue here, though they are elsewhere.


EXPORTS = (
    Export(
        "Shopify",
        ("name", "email", "financial_status", "total"),
        {
            "customer_id": "email",
            "order_id": "name",
            "date": "created_at paid_at",
            "amount": "total",
            "tax": "taxes",
            "cancelled_at": "cancelled_at",
            "product": "lineitem_name lineitem_sku",
        },
    ),
    # WooCommerce gives every guest the customer id 0. Its export plugins name the columns in two ways.
    Export(
        "WooCommerce",
        ("billing_email email_billing", "order_total order_total_amount"),
        {
            "customer_id": "billing_email email_billing",
            "amount": "order_total order_total_amount",
            "tax": "tax_total order_total_tax_amount order_total_tax total_tax",
            "refunded": "order_refund_amount order_refund refunded_total",
        },
        unpaid=("pending",),
    ),
    Export(
        "Stripe",
        ("id", "amount_refunded converted_amount_refunded", "created_date_utc created_utc"),
        {
            "customer_id": "customer_id customer_email",
            "order_id": "id",
            "date": "created_date_utc created_utc",
            "captured": "captured",
            "refund_date": "refunded_date_utc",
        },
        unpaid=("pending",),
    ),
)


def export_of(part: Part) -> Export | None:
    return next((it for it in EXPORTS if all(any(map(part.find, sign.split())) for sign in it.signs)), None)


def choose_columns(source: Transactions, part: Part) -> Choice:
    export = export_of(part)
    known = {name: tuple(usual.split()) for name, usual in export.usual.items()} if export else {}

    def detail(name: str, usual: tuple[str, ...] = ()) -> Field:
        return Field(name, "text", (*known.get(name, usual), name), required=False, may_be_blank=True)

    def present(it: Field) -> bool:
        setting = getattr(source, it.name, None)
        return bool(candidates(part, it) if setting is None else setting)

    order_id, status = detail("order_id", names.ORDER_ID), detail("status", names.STATUS)
    # A failed order, or an order's second line, may have no amount. That is judged once the order is known.
    blank = present(order_id) or present(status)
    amount = Field("amount", "money", (*known.get("amount", ()), *names.AMOUNT), may_be_blank=blank)
    quantity = Field("quantity", "number", names.QUANTITY, required=False)
    price = Field("price", "number", names.PRICE)
    customer = (*known.get("customer_id", ()), *names.CUSTOMER_ID, "id")
    fields = [
        Field("customer_id", "id", customer, may_be_blank=True),
        Field("date", "date", (*known.get("date", ()), *names.DATE), may_be_blank=bool(export)),
    ]
    column = ""
    if source.amount or (not source.price and present(amount)):
        column = source.amount or candidates(part, amount)[0]
        fields += [amount, replace(quantity, may_be_blank=True, may_be_unreadable=True)]
        if present(order_id):
            fields.append(Field("unit_price", "number", names.PRICE, False, True, may_be_unreadable=True))
    elif source.amount is None and present(price):
        fields += [price, quantity]
    elif source.amount is None and len(part.schema) > 2:
        choose("transactions", source, fields, part)  # A missing customer or date is the first thing to say.
        raise missing(part, "amount", "transactions", ", or quantity and price, or amount = false if there is none")
    if len(fields) > 2:
        converted = folded(column).startswith("converted")
        refunded = ("converted_amount_refunded",) if converted else known.get("refunded", names.REFUNDED)
        if source.refunded or any(map(part.find, refunded)):  # A column called just "refunded" is usually a flag.
            fields.append(Field("refunded", "money", (*refunded, "refunded"), required=False, may_be_blank=True))
            if "refund_date" in known:
                fields.append(Field("refund_date", "date", known["refund_date"], False, True, may_be_unreadable=True))
        if source.currency or converted or not UNIT.search(column):
            fields.append(detail("currency", ("converted_currency",) if converted else names.CURRENCY))
        if "tax" in known and folded(column) in map(folded, known["amount"]) and not source.include_tax:
            fields.append(Field("tax", "money", (*known["tax"], "tax"), required=False, may_be_blank=True))
    fields += [order_id, status, *(detail(name) for name in ("cancelled_at", "captured") if name in known)]
    fields += [detail("product", names.PRODUCT), detail("category", names.CATEGORY)]
    fields += [detail("brand"), detail("channel", names.CHANNEL)]
    choice = choose("transactions", source, fields, part)
    if column and not source.amount and "quantity" not in choice.columns and (prices := candidates(part, price)):
        # In some exports "amount" is how many.
        choice.notes.append(f'"{column}" was chosen as amount over "{prices[0]}". Set amount or price to change that.')
    if export:
        choice.notes.insert(0, f"This is a {export.name} export.")
    return choice
