contains: voucher
