"""What exports usually call our columns, best first."""


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# A marketplace's customer_id can be one an order, with the person in customer_unique_id.
CUSTOMER_ID = _names("""
    customer_unique_id unique_customer_id customer_id cust_id customer_number customer_no customer_code customer_key
    customer_ref client_id client_number user_id buyer_id member_id donor_id household_id household_key account_id
    account_number shopper_id contact_id subscriber_id kundennummer kunden_id kundennr id_client id_cliente
    customer_email email email_address billing_email buyer_email customer cust client user buyer member donor kunde
    cliente customer_name""")
DATE = _names("""
    order_date invoice_date transaction_date purchase_date sale_date sales_date date order_purchase_timestamp
    transaction_timestamp order_timestamp purchase_timestamp order_datetime order_time transaction_time ordered_at
    purchased_at order_created_at donation_date gift_date txn_date trans_date created_at created_date date_created
    created created_on datetime timestamp payment_date paid_at day time bestelldatum rechnungsdatum datum
    date_de_commande fecha""")
LINE_AMOUNT = _names("line_total line_amount line_item_total line_value item_total extended_price")
ORDER_AMOUNT = _names(
    "order_total order_total_amount order_amount order_value grand_total invoice_total total_order_value"
)
AMOUNT = (
    *LINE_AMOUNT,
    *_names("converted_amount amount net_amount net_sales net_revenue revenue sales_amount sales_value sales"),
    *_names("total total_amount total_price total_sales transaction_amount purchase_amount"),
    *ORDER_AMOUNT,
    *_names("payment_value payment_amount amount_paid donation_amount gift_amount spend spent value dollar_value"),
    *_names("subtotal betrag umsatz gesamtbetrag montant importe valor"),
)
QUANTITY = _names("quantity qty units quantity_ordered order_quantity lineitem_quantity menge anzahl quantite cantidad")
PRICE = _names("unit_price price_per_unit price_each price item_price einzelpreis preis prix precio")
ORDER_ID = _names("""
    order_id order_number order_no invoice_id invoice_no invoice_number invoice transaction_id basket_id receipt_id
    order bestellnummer rechnungsnummer""")
PRODUCT = _names("product_id sku stock_code product product_name item_id item item_name lineitem_name")
CATEGORY = _names("category product_category category_name product_category_name")
CHANNEL = _names("channel sales_channel")
STATUS = _names("financial_status order_status payment_status status")
CURRENCY = _names("currency currency_code order_currency wahrung devise moneda")
REFUNDED = _names("refunded_amount amount_refunded refund_amount")
EVENT = _names("event event_type event_name type action activity")
EVENT_DATE = _names("event_date date event_time event_timestamp timestamp occurred_at created_at datetime day time")
