"""Translated copies: passages whose source is in another language. See docs/translations.md."""
