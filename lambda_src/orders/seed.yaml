# Rows by user, then by table. Amounts are text, so that no float ever holds money.
gold: &two_orders
  orders:
    - orderId: ORD-1001
      status: SHIPPED
      total: "59.50"
      items: [Nook portable speaker]
      carrier: UPS
      trackingNumber: 1Z999AA10123456784
      version: 1
    - orderId: ORD-1002
      status: DELIVERED
      total: "139.99"
      items: [Aria wireless headphones]
      version: 1

silver:
  orders:
    - orderId: ORD-2001
      status: DELIVERED
      total: "29.99"
      items: [Volt USB-C charger]
      version: 1

# The smoke user has records of its own, and is the only one seeded in a protected environment.
smoke: *two_orders
